package io.gluepublisher.lambda;

import com.amazonaws.services.lambda.runtime.events.SQSEvent;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gluepublisher.common.Deadline;
import io.gluepublisher.common.Json;
import io.gluepublisher.common.Lazy;
import io.gluepublisher.config.Setting;
import io.gluepublisher.config.SettingValues;
import io.gluepublisher.config.Settings;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.error.UnexpectedErrors;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.operation.publish.ExportPublisher;
import io.gluepublisher.operation.publish.Maintenance;
import io.gluepublisher.operation.publish.StreamBatch;
import io.gluepublisher.operation.publish.Trigger;
import io.gluepublisher.operation.status.StatusReport;
import io.gluepublisher.operation.status.TableStatus;
import io.gluepublisher.report.JsonLog;
import io.gluepublisher.report.Progress;
import io.gluepublisher.report.Report;
import io.gluepublisher.source.export.IgnoredObject;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Handles one Lambda event, and builds its response. */
final class Invocation {
  private static final String CHECK_ONLY = "check_only";

  private final Function<Settings, RunContext> contexts;
  private final SettingValues environment;
  private final Deadline deadline;
  private final String function;
  private final JsonLog log;

  /** The results that count in the metrics. An SQS batch can mix them with dry runs. */
  private final List<Report> metered = new ArrayList<>();

  private boolean sawDryRun;

  /** For all the notifications of a batch, which has hundreds. */
  private final Lazy<ExportPublisher> notified;

  /** The data files' events so far, by their messages' ids. */
  private @Nullable StreamBatch<String> stream;

  /** What {@code maintain} adds to the response. */
  private final ObjectNode maintained = Json.object();

  /** The response's {@code batchItemFailures}; null unless the event is an SQS batch. */
  private @Nullable ArrayNode batchItemFailures;

  Invocation(
      Function<Settings, RunContext> contexts,
      SettingValues environment,
      Deadline deadline,
      PrintStream out,
      String requestId,
      String function) {
    this.contexts = contexts;
    this.environment = environment;
    this.deadline = deadline;
    this.function = function;
    this.notified = new Lazy<>(() -> publisher(environment));
    this.log = new JsonLog(out, requestId, false);
  }

  JsonNode answer(byte[] payload) {
    Report report = catchingErrors(() -> dispatch(parse(payload)));
    boolean isDryRun = sawDryRun && metered.isEmpty();
    if (!isDryRun) {
      log.metrics(Report.of(metered), function, deadline.clock().now());
    }
    if (batchItemFailures == null && !report.errors().isEmpty()) {
      throw PublishException.of(report.errors());
    }
    ObjectNode result = report.json(isDryRun, Report.LAMBDA_LIMIT).setAll(maintained);
    return batchItemFailures == null ? result : result.set("batchItemFailures", batchItemFailures);
  }

  private Report dispatch(JsonNode event) {
    boolean isSqs = event.path("Records").path(0).path("eventSource").asText().equals("aws:sqs");
    return isSqs
        ? handleSqsBatch(Notifications.bind(event, SQSEvent.class))
        : handle(event, "").plus(publishStream().report());
  }

  private StreamBatch.Result<String> publishStream() {
    return stream == null ? new StreamBatch.Result<>(Report.NONE, Set.of()) : stream.publish();
  }

  private Report catchingErrors(Supplier<Report> work) {
    return UnexpectedErrors.catching(work, fault -> logAndCount(Report.of(fault)));
  }

  private static JsonNode parse(byte[] payload) {
    try {
      return Json.parse(payload);
    } catch (Json.Malformed e) {
      throw Notifications.unknown("it is not JSON " + e.where());
    }
  }

  /** SQS redelivers only the messages that are listed in {@code batchItemFailures}. */
  private Report handleSqsBatch(SQSEvent batch) {
    List<Report> parts = new ArrayList<>();
    Set<String> failed = new HashSet<>();
    for (SQSEvent.SQSMessage message : batch.getRecords()) {
      Report part =
          catchingErrors(
              () -> handle(Notifications.embedded(message.getBody()), message.getMessageId()));
      parts.add(part);
      if (!part.errors().isEmpty()) {
        failed.add(message.getMessageId());
      }
    }
    StreamBatch.Result<String> streamed = publishStream();
    failed.addAll(streamed.failed());
    ArrayNode failures = Json.array(List.of());
    batch.getRecords().stream()
        .map(SQSEvent.SQSMessage::getMessageId)
        .filter(failed::contains)
        .forEach(id -> failures.addObject().put("itemIdentifier", id));
    batchItemFailures = failures;
    return Report.of(parts).plus(streamed.report());
  }

  /** A data file's event only joins the stream. */
  private Report handle(JsonNode event, String message) {
    if (event.has("command")) {
      // The routes decide the other settings.
      ObjectNode fields = event.<ObjectNode>deepCopy().without(List.of("command", CHECK_ONLY));
      if (!event.get("command").asText().equals("maintain")
          || fields.size() > (fields.has(Setting.DRY_RUN.toString()) ? 1 : 0)) {
        throw ErrorCode.EVENT_UNKNOWN.reject(
            "the only command is {\"command\": \"maintain\"}, with no other field but dry_run and check_only. Use the command line for the others.");
      }
      Report report =
          catchingErrors(
              () ->
                  maintain(
                      publisher(environment.withFields(fields)),
                      event.path(CHECK_ONLY).asBoolean()));
      if (!sawDryRun) {
        log.metrics(
            "maintain",
            Map.of(
                "MaintainFaults",
                report.errors().stream().filter(fault -> !fault.isRetryable()).count()),
            function,
            deadline.clock().now());
      }
      return report;
    }
    Optional<DirectInvocation> direct = DirectInvocation.in(event);
    if (direct.isPresent()) {
      return publisher(environment.withFields(direct.get().settings()))
          .publish(direct.get().trigger());
    }
    Notifications notifications = Notifications.in(event);
    // The daily call that keeps the snapshot must not queue a wrong setting, which maintain
    // reports.
    if (notifications.events().isEmpty() && notifications.ignored().isEmpty()) {
      return Report.NONE;
    }
    ExportPublisher publisher = notified.get();
    notifications.keepToExports(publisher.context().settings());
    StreamBatch<String> files = stream == null ? new StreamBatch<>(publisher) : stream;
    stream = files;
    List<Report> parts =
        new ArrayList<>(notifications.ignored().stream().map(this::logAndCount).toList());
    for (Notifications.ObjectEvent each : notifications.events()) {
      Trigger.Notification object = each.object();
      String reason = each.whyNoManifest();
      parts.add(
          catchingErrors(
              () ->
                  files.add(object.candidates(), message)
                      ? Report.NONE
                      : reason == null
                          ? publisher.publish(object)
                          : logAndCount(Report.of(new IgnoredObject(object.uri(), reason)))));
    }
    return Report.of(parts);
  }

  private Report maintain(ExportPublisher publisher, boolean isCheckOnly) {
    Maintenance.Result result =
        new Maintenance(publisher.context(), publisher.progress()).run(isCheckOnly);
    boolean dryRun = publisher.context().settings().dryRun();
    result.pruned().entries().forEach((dryRun ? log.ofDryRun() : log)::pruned);
    StatusReport status = result.status();
    Long overdue = status == null ? null : status.count(TableStatus.Problem.OVERDUE);
    if (status != null && !dryRun) {
      status.withProblems().forEach(table -> log.problem(table.json()));
      log.status(
          status.count(TableStatus.Problem.OVERDUE),
          status.withProblems().size(),
          function,
          deadline.clock().now());
    }
    maintained
        .put("tables_pruned", result.pruned().removals().size())
        .put("databases_pruned", result.pruned().databases().size())
        .put("tables_overdue", overdue)
        .put(
            "tables_with_problems", status == null ? null : (Integer) status.withProblems().size());
    return result.report();
  }

  private ExportPublisher publisher(SettingValues given) {
    Settings settings = Settings.of(given);
    sawDryRun |= settings.dryRun();
    Progress progress = settings.dryRun() ? log.ofDryRun() : this::logAndCount;
    return new ExportPublisher(contexts.apply(settings), progress);
  }

  private synchronized Report logAndCount(Report part) {
    log.ended(part);
    metered.add(part);
    return part;
  }
}
