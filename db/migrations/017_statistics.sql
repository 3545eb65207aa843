-- Every settlement writes to these tables, so they are analysed often. Their plans
-- need only tell a common value from a rare one, which a tenth of the usual sample does.
DO $$
DECLARE
    c record;
BEGIN
    FOR c IN
        SELECT attrelid::regclass AS relation, attname FROM pg_attribute
        WHERE attrelid = ANY ('{settlements, captures, earnings, journal_entries, outbox, notifications, orders, loyalty_rewards}'::regclass[]) AND attnum > 0
    LOOP
        EXECUTE format('ALTER TABLE %s ALTER %I SET STATISTICS 10', c.relation, c.attname);
    END LOOP;
END $$;
