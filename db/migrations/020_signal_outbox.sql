ALTER TABLE waits RENAME TO open_sagas;
ALTER TABLE wakes RENAME TO signal_outbox;
ALTER TABLE signal_outbox RENAME closed TO is_closed;
ALTER TABLE signal_outbox RENAME may_have_run TO may_have_workflow;
ALTER TABLE signal_outbox ADD changes jsonb NOT NULL DEFAULT '[]';

-- A row is urgent if its workflow has an activity to run. Deadlines no longer depend on this table, because a sweep applies them.
ALTER TABLE signal_outbox DROP due, ADD is_urgent boolean NOT NULL DEFAULT false;
CREATE INDEX ON signal_outbox (queued_at) WHERE is_urgent;

-- A worker terminates format 1's entity workflows before it polls. These rows then start the new ones.
INSERT INTO signal_outbox (tenant_id, saga, id, order_id, is_closed, may_have_workflow, is_urgent)
SELECT tenant_id, saga, id, order_id, false, true, saga IN ('refund', 'recognition', 'reconciliation') FROM open_sagas
ON CONFLICT (tenant_id, saga, id) DO UPDATE SET is_urgent = excluded.is_urgent;
