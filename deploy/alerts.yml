# Prometheus rules for a job named reckon. Every replica reports the same state of the books, hence max.
groups:
  - name: reckon
    rules:
      - alert: ReckonUnavailable
        expr: absent(reckon_ready == 1)
        for: 2m
        labels: { severity: page }
        annotations:
          summary: No replica is ready. /readyz says whether PostgreSQL or Temporal is away.
      - alert: ReckonReplicaNotReady
        expr: reckon_ready == 0 or up{job="reckon"} == 0
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: "{{ $labels.instance }} is down or not ready."
      - alert: ReckonRequestsFail
        expr: >
          sum(rate(reckon_request_duration_seconds_count{status=~"5.."}[5m]))
          / sum(rate(reckon_request_duration_seconds_count[5m])) > 0.05
        for: 5m
        labels: { severity: page }
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests get a 5xx."
      - alert: ReckonSettlesSlowly
        expr: >
          histogram_quantile(0.99, sum by (le) (rate(reckon_request_duration_seconds_bucket{route="POST /v1/settlements"}[5m]))) > 2
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: One settlement in a hundred takes over two seconds.
      - alert: ReckonStepKeepsFailing
        expr: sum by (step) (increase(reckon_step_failures_total[10m])) > 0
        for: 15m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.step }} keeps failing. The Temporal UI shows it as a pending activity, with its cause."
      - alert: ReckonTimersLate
        expr: max by (saga) (reckon_late_records) > 0
        for: 10m
        labels: { severity: page }
        annotations:
          summary: "{{ $value }} {{ $labels.saga }} records are past their timers. Is a worker running?"
      - alert: ReckonSealerBehind
        expr: max(min_over_time(reckon_unsealed_entries[10m])) > 10000
        labels: { severity: ticket }
        annotations:
          summary: Journal entries wait for the hash chain. Balances stay exact, but get slower.
      - alert: ReckonConsumerLags
        expr: max by (tenant, consumer) (reckon_consumer_lag_seconds) > 300
        for: 1m
        labels: { severity: page }
        annotations:
          summary: "An event has waited {{ $value | humanizeDuration }} for {{ $labels.consumer }}."
      - alert: ReckonDeadLetters
        expr: max by (tenant, consumer) (reckon_consumer_dead_letters) > 0
        labels: { severity: ticket }
        annotations:
          summary: "{{ $labels.consumer }} has given up on {{ $value }} events. Fix the cause, then: reckon dead-letters replay."
      - alert: ReckonBooksAlert
        expr: max by (kind) (reckon_recent_alerts{kind!~"dead_letter|delivery_lag|cod_overdue"}) > 0
        labels: { severity: page }
        annotations:
          summary: "Reckon has raised an alert of kind {{ $labels.kind }}. GET /v1/alerts has its subject."
      - alert: ReckonCashOverdue
        expr: max(reckon_recent_alerts{kind="cod_overdue"}) > 0
        labels: { severity: ticket }
        annotations:
          summary: An agent has not remitted cash in time.
