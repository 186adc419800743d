package io.gluepublisher.report;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gluepublisher.common.Json;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.source.export.IgnoredObject;
import java.io.PrintStream;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The Lambda log: a JSON line for each table, ignored object and error, and one of metrics. */
public record JsonLog(PrintStream out, String requestId, boolean dryRun) implements Progress {
  /** CloudWatch Logs truncates an event at 256 KB. */
  private static final int MAX_LINE = 200_000;

  public JsonLog ofDryRun() {
    return new JsonLog(out, requestId, true);
  }

  @Override
  public void ended(Report part) {
    for (TableResult table : part.tables()) {
      String level = table.warnings().isEmpty() ? "INFO" : "WARN";
      out.println(Json.text(line(level, "table").setAll(table.json(MAX_LINE))));
    }
    for (IgnoredObject ignored : part.ignored()) {
      out.println(Json.text(line("INFO", "ignored").setAll(Report.json(ignored))));
    }
    for (PublishException fault : part.errors()) {
      ObjectNode line = line("ERROR", "fault").setAll(Faults.json(fault));
      if (!fault.trace().isEmpty()) {
        line.set("cause", Json.array(fault.trace()));
      }
      out.println(Json.text(line));
    }
  }

  /** Writes the invocation's totals in CloudWatch's embedded metric format. */
  public void metrics(Report report, String function, Instant now) {

    Map<String, Long> counts = new LinkedHashMap<>();
    for (Outcome outcome : Outcome.values()) {
      String name = "Tables" + outcome.name().charAt(0) + outcome.toString().substring(1);
      counts.put(name, report.count(outcome));
    }
    List<TableResult> tables = report.tables();
    long retryable = report.errors().stream().filter(PublishException::isRetryable).count();
    counts.put(
        "Exports",
        tables.stream()
            .filter(table -> table.outcome().isChange())
            .map(TableResult::manifest)
            .distinct()
            .count());
    counts.put("PartitionsChanged", tables.stream().mapToLong(t -> t.partitions().total()).sum());
    counts.put("Warnings", tables.stream().mapToLong(t -> t.warnings().size()).sum());
    counts.put("Ignored", (long) report.ignored().size());
    counts.put("Rejections", report.errors().size() - retryable);
    counts.put("RetriesAsked", retryable);

    metrics("metrics", counts, function, now);
  }

  /** Writes the counts of {@code maintain} as metrics. */
  public void status(long overdue, long withProblems, String function, Instant now) {
    metrics(
        "status",
        new TreeMap<>(Map.of("TablesOverdue", overdue, "TablesWithProblems", withProblems)),
        function,
        now);
  }

  /** Writes the status of a table in which {@code maintain} has found a problem. */
  public void problem(ObjectNode fields) {
    out.println(Json.text(line("WARN", "problem").setAll(fields)));
  }

  /** Writes one table or database that {@code maintain} has pruned. */
  public void pruned(ObjectNode fields) {
    out.println(Json.text(line("INFO", "pruned").setAll(fields)));
  }

  public void metrics(String event, Map<String, Long> counts, String function, Instant now) {
    ObjectNode line = line("INFO", event).put("FunctionName", function);
    ObjectNode directive =
        line.putObject("_aws")
            .put("Timestamp", now.toEpochMilli())
            .putArray("CloudWatchMetrics")
            .addObject()
            .put("Namespace", "GluePublisher");
    directive.putArray("Dimensions").addArray().add("FunctionName");
    counts.forEach(
        (name, count) -> {
          directive.withArrayProperty("Metrics").addObject().put("Name", name).put("Unit", "Count");
          line.put(name, count);
        });
    out.println(Json.text(line));
  }

  private ObjectNode line(String level, String event) {
    return Json.object()
        .put("level", level)
        .put("event", event)
        .put("request_id", requestId)
        .put("dry_run", dryRun);
  }

  /** Writes why the function has not been primed in full. */
  public void primingStopped(PublishException fault) {
    out.println(Json.text(line("WARN", "priming").setAll(Faults.json(fault))));
  }
}
