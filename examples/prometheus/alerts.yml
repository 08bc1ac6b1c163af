---
# Alerts on report.prom. The thresholds suit an audit that runs once a day.
groups:
  - name: rdma-fabric
    rules:
      - alert: RdmaFabricHostNoncompliant
        expr: rdma_fabric_host_status{status="noncompliant"} == 1
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.host }} has an error. report.html gives the remedy."

      - alert: RdmaFabricHostNotJudged
        expr: rdma_fabric_host_status{status=~"unknown|unreachable"} == 1
        for: 26h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.host }} was {{ $labels.status }} in two audits running."

      - alert: RdmaFabricFirmwareVulnerable
        expr: rdma_fabric_findings{rule="firmware-vulnerable", severity="error"} > 0
        labels: {severity: critical}
        annotations:
          summary: "A security bulletin covers firmware on {{ $labels.host }}."

      - alert: RdmaFabricCardVanished
        expr: rdma_fabric_card_events{kind="vanished"} > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.host }} has lost a card since the previous audit."

      - alert: RdmaFabricRolloutFailed
        expr: rdma_fabric_rollout_outcome{state="failed"} == 1
        labels: {severity: critical}
        annotations:
          summary: "A rollout failed on {{ $labels.host }}."

      - alert: RdmaFabricReportStale
        expr: >-
          time() - rdma_fabric_report_timestamp_seconds > 2 * 86400
          or absent(rdma_fabric_report_timestamp_seconds)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The audit has not reported for two days, so the other alerts say nothing about today.

      - alert: RdmaFabricKnowledgeStale
        expr: time() - rdma_fabric_knowledge_timestamp_seconds > 180 * 86400
        labels: {severity: info}
        annotations:
          summary: The matrix and advisories are over 180 days old. Upgrade the collection, or set fabric_knowledge.
