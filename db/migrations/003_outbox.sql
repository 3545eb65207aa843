CREATE TABLE outbox (
    id             bigint PRIMARY KEY,
    occurred_at    timestamptz NOT NULL,
    created_at     timestamptz NOT NULL DEFAULT now(),
    tenant_id      uuid NOT NULL,
    event_id       uuid NOT NULL UNIQUE,
    event_name     id NOT NULL,
    event_version  text NOT NULL,
    aggregate_type text NOT NULL,
    aggregate_id   id NOT NULL,
    ordering_key   id NOT NULL,
    producer       text NOT NULL,
    trace_id       text NOT NULL,
    payload        json NOT NULL,
    extensions     json
);
CREATE INDEX ON outbox (ordering_key);

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON outbox
FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- A span is up to 1,000 events that one transaction wrote, with consecutive ids
-- from a multiple of 1,000. Ids don't follow commit order, so a span is numbered
-- only once it has committed. That takes one write, however many events it has.
CREATE TABLE outbox_spans (
    first_id      bigint GENERATED ALWAYS AS IDENTITY (START 1000 INCREMENT 1000) PRIMARY KEY,
    last_sequence bigint,
    created_at    timestamptz NOT NULL DEFAULT now(),
    tenant_id     uuid NOT NULL,
    size          integer NOT NULL CHECK (size BETWEEN 1 AND 1000),
    event_names   text[] COLLATE "C" NOT NULL
);
CREATE UNIQUE INDEX ON outbox_spans (tenant_id, last_sequence) WHERE last_sequence IS NOT NULL;
CREATE INDEX ON outbox_spans (tenant_id, first_id) WHERE last_sequence IS NULL;

-- Which names occur in each stretch of 4,096 sequences, so that a search for a rare one skips the rest.
CREATE TABLE outbox_names (
    tenant_id  uuid NOT NULL,
    event_name id NOT NULL,
    stretch    bigint NOT NULL,
    PRIMARY KEY (tenant_id, event_name, stretch)
);
