-- A complaint holds earnings until it is resolved. Either of its two events may make the row.
CREATE TABLE complaints (
    LIKE stamp,
    complaint_id id NOT NULL,
    order_id     id NOT NULL,
    agent_id     id, -- NULL stands for every agent of the order
    category     text,
    resolved     boolean NOT NULL,
    opened_at    timestamptz,
    resolved_at  timestamptz,
    PRIMARY KEY (tenant_id, complaint_id)
);
CREATE INDEX ON complaints (order_id, tenant_id);
CREATE INDEX ON complaints (agent_id, tenant_id, complaint_id);
CREATE INDEX ON complaints (tenant_id, order_id) WHERE NOT resolved;

-- The API key that posted each inbound event. It stands apart from the outbox, whose other rows would only carry a null.
CREATE TABLE event_posters (
    event_id uuid PRIMARY KEY,
    key_id   uuid NOT NULL
);
