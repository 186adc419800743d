package io.gluepublisher.operation.publish;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.gluepublisher.aws.EventBus;
import io.gluepublisher.aws.glue.GlueDatabases;
import io.gluepublisher.commit.TableTagger;
import io.gluepublisher.common.Json;
import io.gluepublisher.common.Lists;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.error.UnexpectedErrors;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.report.Outcome;
import io.gluepublisher.report.Progress;
import io.gluepublisher.report.Provenance;
import io.gluepublisher.report.Report;
import io.gluepublisher.table.CatalogTable;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.state.HistoryEntry;
import io.gluepublisher.table.state.PublishedTable;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Tells the next job of an export as a whole. Nothing is stored: an event that cannot be sent fails
 * the delivery, and its replay sends it.
 */
record ExportEvents(RunContext context, Progress progress, Provenance export) {
  /** Of the 256 KB that an event may have. */
  private static final int MAX_DETAIL = 200_000;

  /** Other shards' tables are read so many at a time, until one is found that is not in. */
  private static final int TABLES_AT_ONCE = 100;

  /** Gives the fault of sending it, if there is one. */
  Report sendIfRejected(Report report) {
    if (report.errors().isEmpty()
        || report.errors().stream().anyMatch(PublishException::isRetryable)) {
      return Report.NONE;
    }
    // With a mistake in its route or its credentials, an export has failed for that already.
    Optional<EventBus> bus =
        UnexpectedErrors.orEmpty(
            () -> (export.route() == null ? context.withDefaults() : context).events());
    ObjectNode errors =
        Report.failed(report.errors()).json(false, MAX_DETAIL).retain("errors", "truncated");
    return sending(
        () ->
            bus.ifPresent(
                own ->
                    own.send("Export Rejected", List.of(Json.text(export.json().setAll(errors))))));
  }

  /**
   * Each shard looks at the others' tables after it has committed its own, so the last one finds
   * them all in.
   *
   * @param others the requests of the other shards
   */
  Report sendIfPublished(Report own, List<TableRequest> others) {
    if (!own.errors().isEmpty() || own.tables().isEmpty() || own.count(Outcome.STALE) > 0) {
      return Report.NONE;
    }
    return sending(
        () ->
            context
                .events()
                .ifPresent(
                    bus -> {
                      Map<TableName, Outcome> tables = new LinkedHashMap<>();
                      own.tables().forEach(table -> tables.put(table.name(), table.outcome()));
                      if (Lists.batches(others, TABLES_AT_ONCE).stream()
                              .allMatch(some -> addIfIn(some, tables))
                          && !tables.values().stream().allMatch(Outcome.SKIPPED::equals)) {
                        bus.send("Export Published", List.of(Json.text(detailOf(tables))));
                      }
                    }));
  }

  private boolean addIfIn(List<TableRequest> requests, Map<TableName, Outcome> tables) {
    GlueDatabases databases = new GlueDatabases(context.glue(), null);
    databases.prefetch(requests.stream().map(TableRequest::name).toList(), context.executor());
    List<Optional<Outcome>> outcomes =
        context
            .executor()
            .map(
                requests,
                request ->
                    databases
                        .lookUp(request.name())
                        .filter(table -> !TableTagger.awaitsTags(table))
                        .flatMap(
                            table -> outcomeOf(request, context.recovered(request.name(), table))));
    IntStream.range(0, requests.size())
        .forEach(
            n -> outcomes.get(n).ifPresent(outcome -> tables.put(requests.get(n).name(), outcome)));
    return outcomes.stream().allMatch(Optional::isPresent);
  }

  /**
   * Empty unless the table has the export, or is to be left alone. A damaged one fails its own
   * shard.
   */
  private static Optional<Outcome> outcomeOf(TableRequest request, CatalogTable found) {
    UUID identity = request.export().identity();
    return UnexpectedErrors.orEmpty(
        () -> {
          Optional<PublishedTable> table = PublishedTable.of(request.name(), found);
          if (table
              .filter(
                  own ->
                      own.state().order().isStale(request.export())
                          || own.state().order().isUnfinished(request.export()))
              .isPresent()) {
            return Optional.empty();
          }
          return table
              .filter(own -> own.state().order().applied().contains(identity))
              .map(
                  own ->
                      own.history()
                          .lastEntry(entry -> identity.equals(entry.export().identity()))
                          .map(
                              entry ->
                                  entry.has(HistoryEntry.Trait.FIRST)
                                      ? Outcome.CREATED
                                      : Outcome.UPDATED)
                          .orElse(Outcome.UNCHANGED))
              .or(
                  () ->
                      Optional.of(Outcome.SKIPPED)
                          .filter(unused -> request.settings().skipExisting()));
        });
  }

  private ObjectNode detailOf(Map<TableName, Outcome> tables) {
    ObjectNode detail = export.json();
    ObjectNode counts = detail.putObject("counts");
    Stream.of(Outcome.values())
        .forEach(
            outcome ->
                counts.put(outcome.toString(), Collections.frequency(tables.values(), outcome)));
    ArrayNode names = detail.putArray("tables");
    int room = MAX_DETAIL;
    for (String name : tables.keySet().stream().map(TableName::toString).sorted().toList()) {
      room -= Json.text(TextNode.valueOf(name)).length() + 1;
      if (room >= 0) {
        names.add(name);
      }
    }
    return detail.put("truncated", room < 0);
  }

  private Report sending(Runnable work) {
    return UnexpectedErrors.faultOf(work)
        .map(fault -> progress.reported(Report.of(fault.withManifest(export.manifest()))))
        .orElse(Report.NONE);
  }
}
