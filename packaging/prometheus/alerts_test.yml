# Run these with: promtool test rules alerts_test.yml
#
# The comment after each input_series says what node_exporter serves, and for how
# many minutes. The series below it are ngarp's own output on those recordings, and
# "go test ./packaging/prometheus -update" writes them again. It leaves the rest alone.
rule_files: [alerts.yml]
tests:
  - name: A PPP server on which one customer hangs up is silent
    interval: 1m
    input_series: # 10 bras, 10 bras-after
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="arp"}', values: 1x19}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="clocks"}', values: 1x19}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="graph"}', values: 1x19}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="interfaces"}', values: 1x19}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="links"}', values: 1x19}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="ndp"}', values: 1x19}
      - {series: 'ngarp_read_timestamp_seconds{job="node",instance="r1"}', values: 0 60 120 180 240 300 360 420 480 540 600 660 720 780 840 900 960 1020 1080 1140}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",transport="l2tp"}', values: 2x19}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",transport="pptp"}', values: 1x19}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="400",transport="pppoe"}', values: 3x9 2x9}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="401",transport="pppoe"}', values: 3x19}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",transport="l2tp",status="standby"}', values: 0x19}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",transport="pptp",status="standby"}', values: 0x19}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="400",transport="pppoe",status="standby"}', values: 0x19}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="401",transport="pppoe",status="standby"}', values: 0x19}
      - {series: 'ngarp_subscribers_unplaced{job="node",instance="r1"}', values: 0x19}
      - {series: 'ngarp_subscribers{job="node",instance="r1",transport="l2tp"}', values: 2x19}
      - {series: 'ngarp_subscribers{job="node",instance="r1",transport="pptp"}', values: 1x19}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="400",transport="pppoe"}', values: 3x9 2x9}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="401",transport="pppoe"}', values: 3x19}
      - {series: 'ngarp_trunk_up{job="node",instance="r1",trunk="epair0a"}', values: 1x19}
    promql_expr_test:
      - eval_time: 9m
        expr: count by (alertname, trunk, tag) (ALERTS{alertstate="firing"})
        exp_samples: []
      - eval_time: 13m
        expr: count by (alertname, trunk, tag) (ALERTS{alertstate="firing"})
        exp_samples: []
      - eval_time: 19m
        expr: count by (alertname, trunk, tag) (ALERTS{alertstate="firing"})
        exp_samples: []

  - name: An Ethernet router with a few idle circuits is silent
    interval: 1m
    input_series: # 10 edge, 10 edge-after
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="arp"}', values: 1x19}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="clocks"}', values: 1x19}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="graph"}', values: 1x19}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="interfaces"}', values: 1x19}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="links"}', values: 1x19}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="ndp"}', values: 1x19}
      - {series: 'ngarp_read_timestamp_seconds{job="node",instance="r1"}', values: 0 60 120 180 240 300 360 420 480 540 600 660 720 780 840 900 960 1020 1080 1140}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",transport="l2tp"}', values: 0x19}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",transport="pptp"}', values: 0x19}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="100",transport="ethernet"}', values: 4x19}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="200",transport="ethernet"}', values: 5x19}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="300",transport="ethernet"}', values: 1x19}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="400",transport="pppoe"}', values: 2x9 1x9}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair1a",tag="410",transport="ethernet"}', values: 2x19}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",transport="l2tp",status="standby"}', values: 0x19}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",transport="pptp",status="standby"}', values: 0x19}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="100",transport="ethernet",status="standby"}', values: 0x19}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="200",transport="ethernet",status="standby"}', values: 0x19}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="300",transport="ethernet",status="standby"}', values: 0x19}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="400",transport="pppoe",status="standby"}', values: 0x19}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair1a",tag="410",transport="ethernet",status="standby"}', values: 0x19}
      - {series: 'ngarp_subscribers_unplaced{job="node",instance="r1"}', values: 0x19}
      - {series: 'ngarp_subscribers{job="node",instance="r1",transport="l2tp"}', values: 0x19}
      - {series: 'ngarp_subscribers{job="node",instance="r1",transport="pptp"}', values: 0x19}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="100",transport="ethernet"}', values: 4x19}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="200",transport="ethernet"}', values: 6x19}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="300",transport="ethernet"}', values: 1x19}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="400",transport="pppoe"}', values: 2x9 1x9}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair1a",tag="410",transport="ethernet"}', values: 2x19}
      - {series: 'ngarp_trunk_up{job="node",instance="r1",trunk="epair0a"}', values: 1x19}
      - {series: 'ngarp_trunk_up{job="node",instance="r1",trunk="epair1a"}', values: 1x19}
    promql_expr_test:
      - eval_time: 9m
        expr: count by (alertname, trunk, tag) (ALERTS{alertstate="firing"})
        exp_samples: []
      - eval_time: 13m
        expr: count by (alertname, trunk, tag) (ALERTS{alertstate="firing"})
        exp_samples: []
      - eval_time: 19m
        expr: count by (alertname, trunk, tag) (ALERTS{alertstate="firing"})
        exp_samples: []

  - name: A third of a small router is too few to be a loss
    interval: 1m
    input_series: # 10 bras, 5 bras-less-3-sessions
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="arp"}', values: 1x14}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="clocks"}', values: 1x14}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="graph"}', values: 1x14}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="interfaces"}', values: 1x14}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="links"}', values: 1x14}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="ndp"}', values: 1x14}
      - {series: 'ngarp_read_timestamp_seconds{job="node",instance="r1"}', values: 0 60 120 180 240 300 360 420 480 540 600 660 720 780 840}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",transport="l2tp"}', values: 2x9 1x4}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",transport="pptp"}', values: 1x9 0x4}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="400",transport="pppoe"}', values: 3x14}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="401",transport="pppoe"}', values: 3x9 2x4}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",transport="l2tp",status="standby"}', values: 0x14}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",transport="pptp",status="standby"}', values: 0x14}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="400",transport="pppoe",status="standby"}', values: 0x14}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="401",transport="pppoe",status="standby"}', values: 0x14}
      - {series: 'ngarp_subscribers_unplaced{job="node",instance="r1"}', values: 0x14}
      - {series: 'ngarp_subscribers{job="node",instance="r1",transport="l2tp"}', values: 2x9 1x4}
      - {series: 'ngarp_subscribers{job="node",instance="r1",transport="pptp"}', values: 1x9 0x4}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="400",transport="pppoe"}', values: 3x14}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="401",transport="pppoe"}', values: 3x9 2x4}
      - {series: 'ngarp_trunk_up{job="node",instance="r1",trunk="epair0a"}', values: 1x14}
    promql_expr_test:
      - eval_time: 13m
        expr: count by (alertname, trunk, tag) (ALERTS{alertstate="firing"})
        exp_samples: []

  - name: Some dozens of a large router are too small a share
    interval: 1m
    input_series: # 10 qinq-12003, 5 qinq-12003-less-100-entries
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="arp"}', values: 1x14}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="clocks"}', values: 1x14}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="graph"}', values: 1x14}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="interfaces"}', values: 1x14}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="links"}', values: 1x14}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="ndp"}', values: 1x14}
      - {series: 'ngarp_read_timestamp_seconds{job="node",instance="r1"}', values: 0 60 120 180 240 300 360 420 480 540 600 660 720 780 840}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",transport="l2tp"}', values: 0x14}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",transport="pptp"}', values: 0x14}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="101",transport="ethernet"}', values: 1000x14}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="102",transport="ethernet"}', values: 1000x14}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="103",transport="ethernet"}', values: 1000x14}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="104",transport="ethernet"}', values: 1000x14}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="105",transport="ethernet"}', values: 1000x14}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="106",transport="ethernet"}', values: 1000x14}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="107",transport="ethernet"}', values: 1000x14}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="108",transport="ethernet"}', values: 1000x14}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="109",transport="ethernet"}', values: 1000x14}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="110",transport="ethernet"}', values: 1000x14}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="111",transport="ethernet"}', values: 1000x14}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="112",transport="ethernet"}', values: 1000x9 953x4}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="113",transport="ethernet"}', values: 3x9 0x4}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",transport="l2tp",status="standby"}', values: 0x14}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",transport="pptp",status="standby"}', values: 0x14}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="101",transport="ethernet",status="standby"}', values: 0x14}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="102",transport="ethernet",status="standby"}', values: 0x14}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="103",transport="ethernet",status="standby"}', values: 0x14}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="104",transport="ethernet",status="standby"}', values: 0x14}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="105",transport="ethernet",status="standby"}', values: 0x14}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="106",transport="ethernet",status="standby"}', values: 0x14}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="107",transport="ethernet",status="standby"}', values: 0x14}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="108",transport="ethernet",status="standby"}', values: 0x14}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="109",transport="ethernet",status="standby"}', values: 0x14}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="110",transport="ethernet",status="standby"}', values: 0x14}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="111",transport="ethernet",status="standby"}', values: 0x14}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="112",transport="ethernet",status="standby"}', values: 0x14}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="113",transport="ethernet",status="standby"}', values: 0x14}
      - {series: 'ngarp_subscribers_unplaced{job="node",instance="r1"}', values: 0x14}
      - {series: 'ngarp_subscribers{job="node",instance="r1",transport="l2tp"}', values: 0x14}
      - {series: 'ngarp_subscribers{job="node",instance="r1",transport="pptp"}', values: 0x14}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="101",transport="ethernet"}', values: 1000x14}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="102",transport="ethernet"}', values: 1000x14}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="103",transport="ethernet"}', values: 1000x14}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="104",transport="ethernet"}', values: 1000x14}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="105",transport="ethernet"}', values: 1000x14}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="106",transport="ethernet"}', values: 1000x14}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="107",transport="ethernet"}', values: 1000x14}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="108",transport="ethernet"}', values: 1000x14}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="109",transport="ethernet"}', values: 1000x14}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="110",transport="ethernet"}', values: 1000x14}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="111",transport="ethernet"}', values: 1000x14}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="112",transport="ethernet"}', values: 1000x14}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="113",transport="ethernet"}', values: 3x14}
      - {series: 'ngarp_trunk_up{job="node",instance="r1",trunk="epair0a"}', values: 1x14}
    promql_expr_test:
      - eval_time: 13m
        expr: count by (alertname, trunk, tag) (ALERTS{alertstate="firing"})
        exp_samples: []

  - name: A dead access switch is a dead tag
    interval: 1m
    input_series: # 10 isp
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="arp"}', values: 1x9}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="clocks"}', values: 1x9}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="graph"}', values: 1x9}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="interfaces"}', values: 1x9}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="links"}', values: 1x9}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="ndp"}', values: 1x9}
      - {series: 'ngarp_read_timestamp_seconds{job="node",instance="r1"}', values: 0 60 120 180 240 300 360 420 480 540}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",transport="l2tp"}', values: 0x9}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",transport="pptp"}', values: 0x9}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="lagg0",tag="100",transport="ethernet"}', values: 4x9}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="lagg0",tag="101",transport="ethernet"}', values: 0x9}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="lagg0",tag="102",transport="ethernet"}', values: 1x9}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="lagg0",tag="200",transport="ethernet"}', values: 2x9}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="lagg0",tag="300",transport="ethernet"}', values: 3x9}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="lagg0",tag="301",transport="ethernet"}', values: 1x9}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",transport="l2tp",status="standby"}', values: 0x9}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",transport="pptp",status="standby"}', values: 0x9}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="lagg0",tag="100",transport="ethernet",status="standby"}', values: 0x9}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="lagg0",tag="101",transport="ethernet",status="standby"}', values: 0x9}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="lagg0",tag="102",transport="ethernet",status="standby"}', values: 0x9}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="lagg0",tag="200",transport="ethernet",status="standby"}', values: 0x9}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="lagg0",tag="300",transport="ethernet",status="standby"}', values: 0x9}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="lagg0",tag="301",transport="ethernet",status="standby"}', values: 0x9}
      - {series: 'ngarp_subscribers_unplaced{job="node",instance="r1"}', values: 0x9}
      - {series: 'ngarp_subscribers{job="node",instance="r1",transport="l2tp"}', values: 0x9}
      - {series: 'ngarp_subscribers{job="node",instance="r1",transport="pptp"}', values: 0x9}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="lagg0",tag="100",transport="ethernet"}', values: 5x9}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="lagg0",tag="101",transport="ethernet"}', values: 10x9}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="lagg0",tag="102",transport="ethernet"}', values: 10x9}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="lagg0",tag="200",transport="ethernet"}', values: 2x9}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="lagg0",tag="300",transport="ethernet"}', values: 3x9}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="lagg0",tag="301",transport="ethernet"}', values: 1x9}
      - {series: 'ngarp_trunk_up{job="node",instance="r1",trunk="lagg0"}', values: 1x9}
    promql_expr_test:
      - eval_time: 4m
        expr: count by (alertname, trunk, tag) (ALERTS{alertstate="firing"})
        exp_samples: []
      - eval_time: 6m
        expr: count by (alertname, trunk, tag) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="NgarpTagDead", trunk="lagg0", tag="101"}', value: 1}
    alert_rule_test:
      - eval_time: 6m
        alertname: NgarpTagDead
        exp_alerts:
          - exp_labels: {job: node, instance: r1, severity: critical, trunk: lagg0, tag: "101", transport: ethernet}
            exp_annotations: {summary: "r1: no ethernet subscriber is active under lagg0:101, of 10"}

  - name: A tag that stops answering is noticed while its entries are fresh
    interval: 1m
    input_series: # 5 switch-answering, 25 switch-cut
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="arp"}', values: 1x29}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="clocks"}', values: 1x29}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="graph"}', values: 1x29}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="interfaces"}', values: 1x29}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="links"}', values: 1x29}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="ndp"}', values: 1x29}
      - {series: 'ngarp_read_timestamp_seconds{job="node",instance="r1"}', values: 0 60 120 180 240 300 360 420 480 540 600 660 720 780 840 900 960 1020 1080 1140 1200 1260 1320 1380 1440 1500 1560 1620 1680 1740}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",transport="l2tp"}', values: 0x29}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",transport="pptp"}', values: 0x29}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="ix0",tag="101",transport="ethernet"}', values: 20x4 0x24}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",transport="l2tp",status="standby"}', values: 0x29}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",transport="pptp",status="standby"}', values: 0x29}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="ix0",tag="101",transport="ethernet",status="standby"}', values: 0x29}
      - {series: 'ngarp_subscribers_unplaced{job="node",instance="r1"}', values: 0x29}
      - {series: 'ngarp_subscribers{job="node",instance="r1",transport="l2tp"}', values: 0x29}
      - {series: 'ngarp_subscribers{job="node",instance="r1",transport="pptp"}', values: 0x29}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="ix0",tag="101",transport="ethernet"}', values: 20x29}
      - {series: 'ngarp_tag_answers{job="node",instance="r1",trunk="ix0",tag="101"}', values: 1x4 0x24}
      - {series: 'ngarp_trunk_up{job="node",instance="r1",trunk="ix0"}', values: 1x29}
    promql_expr_test:
      - eval_time: 4m
        expr: count by (alertname, trunk, tag) (ALERTS{alertstate="firing"})
        exp_samples: []
      - eval_time: 7m
        expr: count by (alertname, trunk, tag) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="NgarpTagNotAnswering", trunk="ix0", tag="101"}', value: 1}
          - {labels: '{alertname="NgarpSessionsLost"}', value: 1}
      - eval_time: 29m
        expr: count by (alertname, trunk, tag) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="NgarpTagNotAnswering", trunk="ix0", tag="101"}', value: 1}
    alert_rule_test:
      - eval_time: 7m
        alertname: NgarpTagNotAnswering
        exp_alerts:
          - exp_labels: {job: node, instance: r1, severity: critical, trunk: ix0, tag: "101"}
            exp_annotations: {summary: "r1: nobody answers under ix0:101"}

  - name: A CARP master that becomes the backup is silent
    interval: 1m
    input_series: # 5 switch-answering, 25 switch-standby
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="arp"}', values: 1x29}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="clocks"}', values: 1x29}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="graph"}', values: 1x29}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="interfaces"}', values: 1x29}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="links"}', values: 1x29}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="ndp"}', values: 1x29}
      - {series: 'ngarp_read_timestamp_seconds{job="node",instance="r1"}', values: 0 60 120 180 240 300 360 420 480 540 600 660 720 780 840 900 960 1020 1080 1140 1200 1260 1320 1380 1440 1500 1560 1620 1680 1740}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",transport="l2tp"}', values: 0x29}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",transport="pptp"}', values: 0x29}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="ix0",tag="101",transport="ethernet"}', values: 20x4 0x24}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",transport="l2tp",status="standby"}', values: 0x29}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",transport="pptp",status="standby"}', values: 0x29}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="ix0",tag="101",transport="ethernet",status="standby"}', values: 0x4 20x24}
      - {series: 'ngarp_subscribers_unplaced{job="node",instance="r1"}', values: 0x29}
      - {series: 'ngarp_subscribers{job="node",instance="r1",transport="l2tp"}', values: 0x29}
      - {series: 'ngarp_subscribers{job="node",instance="r1",transport="pptp"}', values: 0x29}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="ix0",tag="101",transport="ethernet"}', values: 20x29}
      - {series: 'ngarp_tag_answers{job="node",instance="r1",trunk="ix0",tag="101"}', values: 1x4 stale _x24}
      - {series: 'ngarp_trunk_up{job="node",instance="r1",trunk="ix0"}', values: 1x29}
    promql_expr_test:
      - eval_time: 8m
        expr: count by (alertname, trunk, tag) (ALERTS{alertstate="firing"})
        exp_samples: []
      - eval_time: 29m
        expr: count by (alertname, trunk, tag) (ALERTS{alertstate="firing"})
        exp_samples: []

  - name: A trunk that goes down is one alert, and not one for each tag
    interval: 1m
    input_series: # 10 isp-after, 10 isp-down
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="arp"}', values: 1x19}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="clocks"}', values: 1x19}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="graph"}', values: 1x19}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="interfaces"}', values: 1x19}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="links"}', values: 1x19}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="ndp"}', values: 1x19}
      - {series: 'ngarp_read_timestamp_seconds{job="node",instance="r1"}', values: 0 60 120 180 240 300 360 420 480 540 600 660 720 780 840 900 960 1020 1080 1140}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",transport="l2tp"}', values: 0x19}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",transport="pptp"}', values: 0x19}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="lagg0",tag="100",transport="ethernet"}', values: 4x9 0x9}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="lagg0",tag="101",transport="ethernet"}', values: 0x19}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="lagg0",tag="102",transport="ethernet"}', values: 1x9 0x9}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="lagg0",tag="200",transport="ethernet"}', values: 2x9 0x9}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="lagg0",tag="300",transport="ethernet"}', values: 3x9 0x9}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="lagg0",tag="301",transport="ethernet"}', values: 1x9 0x9}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",transport="l2tp",status="standby"}', values: 0x19}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",transport="pptp",status="standby"}', values: 0x19}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="lagg0",tag="100",transport="ethernet",status="standby"}', values: 0x19}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="lagg0",tag="101",transport="ethernet",status="standby"}', values: 0x19}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="lagg0",tag="102",transport="ethernet",status="standby"}', values: 0x19}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="lagg0",tag="200",transport="ethernet",status="standby"}', values: 0x19}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="lagg0",tag="300",transport="ethernet",status="standby"}', values: 0x19}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="lagg0",tag="301",transport="ethernet",status="standby"}', values: 0x19}
      - {series: 'ngarp_subscribers_unplaced{job="node",instance="r1"}', values: 0x19}
      - {series: 'ngarp_subscribers{job="node",instance="r1",transport="l2tp"}', values: 0x19}
      - {series: 'ngarp_subscribers{job="node",instance="r1",transport="pptp"}', values: 0x19}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="lagg0",tag="100",transport="ethernet"}', values: 4x19}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="lagg0",tag="101",transport="ethernet"}', values: 10x19}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="lagg0",tag="102",transport="ethernet"}', values: 10x19}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="lagg0",tag="200",transport="ethernet"}', values: 2x19}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="lagg0",tag="300",transport="ethernet"}', values: 3x19}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="lagg0",tag="301",transport="ethernet"}', values: 1x19}
      - {series: 'ngarp_trunk_up{job="node",instance="r1",trunk="lagg0"}', values: 1x9 0x9}
    promql_expr_test:
      - eval_time: 19m
        expr: count by (alertname, trunk, tag) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="NgarpTrunkDown", trunk="lagg0"}', value: 1}
          - {labels: '{alertname="NgarpSessionsLost"}', value: 1}
    alert_rule_test:
      - eval_time: 11m
        alertname: NgarpTrunkDown
        exp_alerts:
          - exp_labels: {job: node, instance: r1, severity: critical, trunk: lagg0}
            exp_annotations: {summary: "r1: trunk lagg0 is down"}

  - name: When all sessions end, their tags are dead
    interval: 1m
    input_series: # 10 bras, 30 bras-without-sessions
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="arp"}', values: 1x39}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="clocks"}', values: 1x39}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="graph"}', values: 1x39}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="interfaces"}', values: 1x39}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="links"}', values: 1x39}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="ndp"}', values: 1x39}
      - {series: 'ngarp_read_timestamp_seconds{job="node",instance="r1"}', values: 0 60 120 180 240 300 360 420 480 540 600 660 720 780 840 900 960 1020 1080 1140 1200 1260 1320 1380 1440 1500 1560 1620 1680 1740 1800 1860 1920 1980 2040 2100 2160 2220 2280 2340}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",transport="l2tp"}', values: 2x9 0x29}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",transport="pptp"}', values: 1x9 0x29}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="400",transport="pppoe"}', values: 3x9 0x29}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="401",transport="pppoe"}', values: 3x9 0x29}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",transport="l2tp",status="standby"}', values: 0x39}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",transport="pptp",status="standby"}', values: 0x39}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="400",transport="pppoe",status="standby"}', values: 0x39}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="401",transport="pppoe",status="standby"}', values: 0x39}
      - {series: 'ngarp_subscribers_unplaced{job="node",instance="r1"}', values: 0x39}
      - {series: 'ngarp_subscribers{job="node",instance="r1",transport="l2tp"}', values: 2x9 0x29}
      - {series: 'ngarp_subscribers{job="node",instance="r1",transport="pptp"}', values: 1x9 0x29}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="400",transport="pppoe"}', values: 3x9 0x29}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="401",transport="pppoe"}', values: 3x9 0x29}
      - {series: 'ngarp_trunk_up{job="node",instance="r1",trunk="epair0a"}', values: 1x39}
    promql_expr_test:
      - eval_time: 11m
        expr: count by (alertname, trunk, tag) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="NgarpSessionsLost"}', value: 1}
      - eval_time: 39m
        expr: count by (alertname, trunk, tag) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="NgarpTagDead", trunk="epair0a", tag="400"}', value: 1}
          - {labels: '{alertname="NgarpTagDead", trunk="epair0a", tag="401"}', value: 1}
    alert_rule_test:
      - eval_time: 11m
        alertname: NgarpSessionsLost
        exp_alerts:
          - exp_labels: {job: node, instance: r1, severity: critical}
            exp_annotations: {summary: "r1: 9 active subscribers were lost within 15 minutes"}

  - name: A file that is no longer written is stale
    interval: 1m
    input_series: # 10 bras, 10 unchanged
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="arp"}', values: 1x19}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="clocks"}', values: 1x19}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="graph"}', values: 1x19}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="interfaces"}', values: 1x19}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="links"}', values: 1x19}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="ndp"}', values: 1x19}
      - {series: 'ngarp_read_timestamp_seconds{job="node",instance="r1"}', values: 0 60 120 180 240 300 360 420 480 540x10}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",transport="l2tp"}', values: 2x19}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",transport="pptp"}', values: 1x19}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="400",transport="pppoe"}', values: 3x19}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="401",transport="pppoe"}', values: 3x19}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",transport="l2tp",status="standby"}', values: 0x19}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",transport="pptp",status="standby"}', values: 0x19}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="400",transport="pppoe",status="standby"}', values: 0x19}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="401",transport="pppoe",status="standby"}', values: 0x19}
      - {series: 'ngarp_subscribers_unplaced{job="node",instance="r1"}', values: 0x19}
      - {series: 'ngarp_subscribers{job="node",instance="r1",transport="l2tp"}', values: 2x19}
      - {series: 'ngarp_subscribers{job="node",instance="r1",transport="pptp"}', values: 1x19}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="400",transport="pppoe"}', values: 3x19}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="401",transport="pppoe"}', values: 3x19}
      - {series: 'ngarp_trunk_up{job="node",instance="r1",trunk="epair0a"}', values: 1x19}
    promql_expr_test:
      - eval_time: 14m
        expr: count by (alertname, trunk, tag) (ALERTS{alertstate="firing"})
        exp_samples: []
      - eval_time: 19m
        expr: count by (alertname, trunk, tag) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="NgarpMetricsStale"}', value: 1}
    alert_rule_test:
      - eval_time: 19m
        alertname: NgarpMetricsStale
        exp_alerts:
          - exp_labels: {job: node, instance: r1, severity: warning}
            exp_annotations: {summary: "r1: the last reading of ngarp is 10m 0s old"}

  - name: A file that is gone is stale, and no outage
    interval: 1m
    input_series: # 10 bras, 10 removed
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="arp"}', values: 1x9 stale _x9}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="clocks"}', values: 1x9 stale _x9}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="graph"}', values: 1x9 stale _x9}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="interfaces"}', values: 1x9 stale _x9}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="links"}', values: 1x9 stale _x9}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="ndp"}', values: 1x9 stale _x9}
      - {series: 'ngarp_read_timestamp_seconds{job="node",instance="r1"}', values: 0 60 120 180 240 300 360 420 480 540 stale _x9}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",transport="l2tp"}', values: 2x9 stale _x9}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",transport="pptp"}', values: 1x9 stale _x9}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="400",transport="pppoe"}', values: 3x9 stale _x9}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="401",transport="pppoe"}', values: 3x9 stale _x9}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",transport="l2tp",status="standby"}', values: 0x9 stale _x9}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",transport="pptp",status="standby"}', values: 0x9 stale _x9}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="400",transport="pppoe",status="standby"}', values: 0x9 stale _x9}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="401",transport="pppoe",status="standby"}', values: 0x9 stale _x9}
      - {series: 'ngarp_subscribers_unplaced{job="node",instance="r1"}', values: 0x9 stale _x9}
      - {series: 'ngarp_subscribers{job="node",instance="r1",transport="l2tp"}', values: 2x9 stale _x9}
      - {series: 'ngarp_subscribers{job="node",instance="r1",transport="pptp"}', values: 1x9 stale _x9}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="400",transport="pppoe"}', values: 3x9 stale _x9}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="401",transport="pppoe"}', values: 3x9 stale _x9}
      - {series: 'ngarp_trunk_up{job="node",instance="r1",trunk="epair0a"}', values: 1x9 stale _x9}
    promql_expr_test:
      - eval_time: 12m
        expr: count by (alertname, trunk, tag) (ALERTS{alertstate="firing"})
        exp_samples: []
      - eval_time: 19m
        expr: count by (alertname, trunk, tag) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="NgarpMetricsStale"}', value: 1}

  - name: A reading that fails is no outage
    interval: 1m
    input_series: # 10 bras, 10 failed
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="arp"}', values: 1x9 0x9}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="clocks"}', values: 1x9 0x9}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="graph"}', values: 1x9 0x9}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="interfaces"}', values: 1x9 0x9}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="links"}', values: 1x9 0x9}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="ndp"}', values: 1x9 0x9}
      - {series: 'ngarp_read_timestamp_seconds{job="node",instance="r1"}', values: 0 60 120 180 240 300 360 420 480 540 stale _x9}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",transport="l2tp"}', values: 2x9 stale _x9}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",transport="pptp"}', values: 1x9 stale _x9}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="400",transport="pppoe"}', values: 3x9 stale _x9}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="401",transport="pppoe"}', values: 3x9 stale _x9}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",transport="l2tp",status="standby"}', values: 0x9 stale _x9}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",transport="pptp",status="standby"}', values: 0x9 stale _x9}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="400",transport="pppoe",status="standby"}', values: 0x9 stale _x9}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="401",transport="pppoe",status="standby"}', values: 0x9 stale _x9}
      - {series: 'ngarp_subscribers_unplaced{job="node",instance="r1"}', values: 0x9 stale _x9}
      - {series: 'ngarp_subscribers{job="node",instance="r1",transport="l2tp"}', values: 2x9 stale _x9}
      - {series: 'ngarp_subscribers{job="node",instance="r1",transport="pptp"}', values: 1x9 stale _x9}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="400",transport="pppoe"}', values: 3x9 stale _x9}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="401",transport="pppoe"}', values: 3x9 stale _x9}
      - {series: 'ngarp_trunk_up{job="node",instance="r1",trunk="epair0a"}', values: 1x9 stale _x9}
    promql_expr_test:
      - eval_time: 12m
        expr: count by (alertname, trunk, tag) (ALERTS{alertstate="firing"})
        exp_samples: []
      - eval_time: 19m
        expr: count by (alertname, trunk, tag) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="NgarpReadFailed"}', value: 1}
    alert_rule_test:
      - eval_time: 19m
        alertname: NgarpReadFailed
        exp_alerts:
          - exp_labels: {job: node, instance: r1, severity: warning}
            exp_annotations: {summary: "r1: ngarp cannot read 6 of the router's parts; run ngarp metrics there to see why"}

  - name: A missing ARP table is no outage
    interval: 1m
    input_series: # 10 edge, 10 edge-without-arp
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="arp"}', values: 1x9 0x9}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="clocks"}', values: 1x19}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="graph"}', values: 1x19}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="interfaces"}', values: 1x19}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="links"}', values: 1x19}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="ndp"}', values: 1x19}
      - {series: 'ngarp_read_timestamp_seconds{job="node",instance="r1"}', values: 0 60 120 180 240 300 360 420 480 540 600 660 720 780 840 900 960 1020 1080 1140}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",transport="l2tp"}', values: 0x19}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",transport="pptp"}', values: 0x19}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="100",transport="ethernet"}', values: 4x9 stale _x9}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="200",transport="ethernet"}', values: 5x9 stale _x9}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="300",transport="ethernet"}', values: 1x9 stale _x9}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="400",transport="pppoe"}', values: 2x19}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair1a",tag="410",transport="ethernet"}', values: 2x9 stale _x9}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",transport="l2tp",status="standby"}', values: 0x19}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",transport="pptp",status="standby"}', values: 0x19}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="100",transport="ethernet",status="standby"}', values: 0x9 stale _x9}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="200",transport="ethernet",status="standby"}', values: 0x9 stale _x9}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="300",transport="ethernet",status="standby"}', values: 0x9 stale _x9}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="400",transport="pppoe",status="standby"}', values: 0x19}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair1a",tag="410",transport="ethernet",status="standby"}', values: 0x9 stale _x9}
      - {series: 'ngarp_subscribers_unplaced{job="node",instance="r1"}', values: 0x19}
      - {series: 'ngarp_subscribers{job="node",instance="r1",transport="l2tp"}', values: 0x19}
      - {series: 'ngarp_subscribers{job="node",instance="r1",transport="pptp"}', values: 0x19}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="100",transport="ethernet"}', values: 4x19}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="200",transport="ethernet"}', values: 6x19}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="300",transport="ethernet"}', values: 1x19}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="400",transport="pppoe"}', values: 2x19}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair1a",tag="410",transport="ethernet"}', values: 2x19}
      - {series: 'ngarp_trunk_up{job="node",instance="r1",trunk="epair0a"}', values: 1x19}
      - {series: 'ngarp_trunk_up{job="node",instance="r1",trunk="epair1a"}', values: 1x19}
    promql_expr_test:
      - eval_time: 12m
        expr: count by (alertname, trunk, tag) (ALERTS{alertstate="firing"})
        exp_samples: []
      - eval_time: 19m
        expr: count by (alertname, trunk, tag) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="NgarpReadFailed"}', value: 1}

  - name: Sessions whose circuits become unknown are no outage
    interval: 1m
    input_series: # 10 bras, 10 bras-with-unknown-nodes
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="arp"}', values: 1x19}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="clocks"}', values: 1x19}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="graph"}', values: 1x19}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="interfaces"}', values: 1x19}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="links"}', values: 1x19}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="ndp"}', values: 1x19}
      - {series: 'ngarp_read_timestamp_seconds{job="node",instance="r1"}', values: 0 60 120 180 240 300 360 420 480 540 600 660 720 780 840 900 960 1020 1080 1140}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",transport="l2tp"}', values: 2x9 0x9}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",transport="pptp"}', values: 1x9 0x9}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="400",transport="pppoe"}', values: 3x9 0x9}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="epair0a",tag="401",transport="pppoe"}', values: 3x9 0x9}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",transport="l2tp",status="standby"}', values: 0x19}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",transport="pptp",status="standby"}', values: 0x19}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="400",transport="pppoe",status="standby"}', values: 0x19}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="epair0a",tag="401",transport="pppoe",status="standby"}', values: 0x19}
      - {series: 'ngarp_subscribers_unplaced{job="node",instance="r1"}', values: 0x9 9x9}
      - {series: 'ngarp_subscribers{job="node",instance="r1",transport="l2tp"}', values: 2x9 0x9}
      - {series: 'ngarp_subscribers{job="node",instance="r1",transport="pptp"}', values: 1x9 0x9}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="400",transport="pppoe"}', values: 3x9 0x9}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="epair0a",tag="401",transport="pppoe"}', values: 3x9 0x9}
      - {series: 'ngarp_trunk_up{job="node",instance="r1",trunk="epair0a"}', values: 1x19}
    promql_expr_test:
      - eval_time: 12m
        expr: count by (alertname, trunk, tag) (ALERTS{alertstate="firing"})
        exp_samples: []
      - eval_time: 19m
        expr: count by (alertname, trunk, tag) (ALERTS{alertstate="firing"})
        exp_samples: []

  - name: One subscriber whom the router cuts off is noticed, and one who is suspended is not
    interval: 1m
    input_series: # 12 drill-interface-down, 12 drill-shaper-drops-all
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="arp"}', values: 1x23}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="clocks"}', values: 1x23}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="graph"}', values: 1x23}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="interfaces"}', values: 1x23}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="links"}', values: 1x23}
      - {series: 'ngarp_read_ok{job="node",instance="r1",part="ndp"}', values: 1x23}
      - {series: 'ngarp_read_timestamp_seconds{job="node",instance="r1"}', values: 0 60 120 180 240 300 360 420 480 540 600 660 720 780 840 900 960 1020 1080 1140 1200 1260 1320 1380}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",transport="l2tp"}', values: 0x23}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",transport="pptp"}', values: 0x23}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="lagg0",tag="100",transport="ethernet"}', values: 4x11 3x11}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="lagg0",tag="101",transport="ethernet"}', values: 0x23}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="lagg0",tag="102",transport="ethernet"}', values: 1x23}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="lagg0",tag="200",transport="ethernet"}', values: 2x23}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="lagg0",tag="300",transport="ethernet"}', values: 2x11 3x11}
      - {series: 'ngarp_subscribers_active{job="node",instance="r1",trunk="lagg0",tag="301",transport="ethernet"}', values: 1x23}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",transport="l2tp",status="standby"}', values: 0x23}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",transport="pptp",status="standby"}', values: 0x23}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="lagg0",tag="100",transport="ethernet",status="blocked"}', values: stale _x11 1x11}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="lagg0",tag="100",transport="ethernet",status="standby"}', values: 0x23}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="lagg0",tag="101",transport="ethernet",status="standby"}', values: 0x23}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="lagg0",tag="102",transport="ethernet",status="standby"}', values: 0x23}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="lagg0",tag="200",transport="ethernet",status="standby"}', values: 0x23}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="lagg0",tag="300",transport="ethernet",status="down"}', values: 1x11 stale _x11}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="lagg0",tag="300",transport="ethernet",status="standby"}', values: 0x23}
      - {series: 'ngarp_subscribers_by_status{job="node",instance="r1",trunk="lagg0",tag="301",transport="ethernet",status="standby"}', values: 0x23}
      - {series: 'ngarp_subscribers_unplaced{job="node",instance="r1"}', values: 0x23}
      - {series: 'ngarp_subscribers{job="node",instance="r1",transport="l2tp"}', values: 0x23}
      - {series: 'ngarp_subscribers{job="node",instance="r1",transport="pptp"}', values: 0x23}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="lagg0",tag="100",transport="ethernet"}', values: 5x23}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="lagg0",tag="101",transport="ethernet"}', values: 10x23}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="lagg0",tag="102",transport="ethernet"}', values: 10x23}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="lagg0",tag="200",transport="ethernet"}', values: 2x23}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="lagg0",tag="300",transport="ethernet"}', values: 3x23}
      - {series: 'ngarp_subscribers{job="node",instance="r1",trunk="lagg0",tag="301",transport="ethernet"}', values: 1x23}
      - {series: 'ngarp_trunk_up{job="node",instance="r1",trunk="lagg0"}', values: 1x23}
    promql_expr_test:
      - eval_time: 11m
        expr: count by (alertname, status) (ALERTS{alertname="NgarpSubscribersCutOff"})
        exp_samples: []
      - eval_time: 21m
        expr: count by (alertname, status) (ALERTS{alertname="NgarpSubscribersCutOff", alertstate="firing"})
        exp_samples: []
    alert_rule_test:
      - eval_time: 23m
        alertname: NgarpSubscribersCutOff
        exp_alerts:
          - exp_labels: {job: node, instance: r1, severity: warning, status: blocked}
            exp_annotations: {summary: "r1: the router has cut off 1; run ngarp show --status blocked there to see whom"}
