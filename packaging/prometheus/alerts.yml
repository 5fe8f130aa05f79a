# Alert rules for the figures of `ngarp metrics`, which is taken to run once a minute.
# A router is told by its labels job and instance.
groups:
  - name: ngarp
    rules:
      - alert: NgarpTagNotAnswering
        expr: ngarp_tag_answers == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }}: nobody answers under {{ $labels.trunk }}:{{ $labels.tag }}"

      # A tag is remembered for a day, because PPPoE subscribers go with their sessions.
      # Subscribers whose circuit has become unknown may be the tag's, so they are
      # taken off. A tag with no count of active subscribers is unknown, and not dead.
      # On a CARP backup nobody is active, and where probes tell, the alert above decides.
      - alert: NgarpTagDead
        expr: |
          max_over_time(ngarp_subscribers{tag!=""}[1d])
            - on (job, instance) group_left () (ngarp_subscribers_unplaced - min_over_time(ngarp_subscribers_unplaced[1d]))
            >= 3
          unless ngarp_subscribers_active > 0
          unless (ngarp_subscribers unless ngarp_subscribers_active)
          unless on (job, instance, trunk) ngarp_trunk_up == 0
          unless ignoring (status) ngarp_subscribers_by_status{status="standby"} > 0
          unless on (job, instance, trunk, tag) ngarp_tag_answers
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }}: no {{ $labels.transport }} subscriber is active under {{ $labels.trunk }}:{{ $labels.tag }}, of {{ $value }}"

      - alert: NgarpTrunkDown
        expr: ngarp_trunk_up == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }}: trunk {{ $labels.trunk }} is down"

      # The loss must be at least 5, and more than a quarter of the recent peak. The
      # last line holds the alert back while some tag's count is not known.
      # Those who have gone to standby are the CARP master's now, and are not lost.
      - alert: NgarpSessionsLost
        expr: |
          sum without (trunk, tag, transport) (max_over_time(ngarp_subscribers_active[15m]))
            - sum without (trunk, tag, transport) (ngarp_subscribers_active)
            - (ngarp_subscribers_unplaced - min_over_time(ngarp_subscribers_unplaced[15m]))
            - sum without (trunk, tag, transport, status) (
                ngarp_subscribers_by_status{status="standby"} - min_over_time(ngarp_subscribers_by_status{status="standby"}[15m]))
            >= 5
            > sum without (trunk, tag, transport) (max_over_time(ngarp_subscribers_active[15m])) / 4
          unless on (job, instance) (ngarp_subscribers unless ngarp_subscribers_active)
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }}: {{ $value }} active subscribers were lost within 15 minutes"

      # A line that is down is left out, since that is how a subscriber is suspended.
      # So are the faults of a host, which show only if it happens to be probed.
      - alert: NgarpSubscribersCutOff
        expr: sum without (trunk, tag, transport) (ngarp_subscribers_by_status{status=~"blocked|unplugged|no-route"}) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }}: the router has cut off {{ $value }}; run ngarp show --status {{ $labels.status }} there to see whom"

      # Looking back a day also finds a file that is gone, or that is no longer scraped.
      - alert: NgarpMetricsStale
        expr: |
          time() - max_over_time(ngarp_read_timestamp_seconds[1d]) > 300
          unless on (job, instance) ngarp_read_ok == 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }}: the last reading of ngarp is {{ $value | humanizeDuration }} old"

      - alert: NgarpReadFailed
        expr: count without (part) (ngarp_read_ok == 0)
        for: 3m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }}: ngarp cannot read {{ $value }} of the router's parts; run ngarp metrics there to see why"
