package io.gluepublisher.operation.publish;

import static java.util.Objects.requireNonNull;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.report.Report;
import io.gluepublisher.scan.FileLayout;
import io.gluepublisher.source.ManifestReaders;
import io.gluepublisher.source.StreamedFile;
import io.gluepublisher.source.export.ExportTable;
import io.gluepublisher.source.export.SourceTable;
import io.gluepublisher.source.export.TableContents;
import io.gluepublisher.source.export.TableFolder;
import io.gluepublisher.source.export.WriteMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Gathers the data files' events of one invocation, and publishes their partitions in one commit
 * for each table.
 *
 * @param <M> what names the message that an event came in
 */
public final class StreamBatch<M> {
  private record Table(RunContext route, SourceTable source, S3Uri location) {}

  private record Touched<M>(TableFolder table, Map<S3Uri, Set<M>> messages) {}

  /** What was published, and the messages of the partitions that were not. */
  public record Result<M>(Report report, Set<M> failed) {}

  private final ExportPublisher publisher;
  private final Map<Table, Touched<M>> tables = new LinkedHashMap<>();
  private final Map<S3Uri, Boolean> hasObjects = new HashMap<>();

  public StreamBatch(ExportPublisher publisher) {
    this.publisher = publisher;
  }

  /**
   * False unless the object is a data file of a route that streams.
   *
   * @param candidates its URI, as {@link Trigger.Notification} has it
   */
  public boolean add(List<S3Uri> candidates, M message) {
    if (candidates.stream().anyMatch(uri -> ManifestReaders.reasonToIgnore(uri, true).isEmpty())) {
      return false;
    }
    Map<Table, List<StreamedFile>> readings = new LinkedHashMap<>();
    Map<Table, TableFolder> folders = new HashMap<>();
    for (S3Uri uri : candidates) {
      RunContext route =
          publisher.context().routes().isEmpty()
              ? null
              : publisher
                  .context()
                  .forExport(uri)
                  .filter(own -> own.settings().streams())
                  .orElse(null);
      StreamedFile file =
          route == null
              ? null
              : StreamedFile.of(uri, locationOf(route), route.sourceFor(uri, true));
      for (TableFolder table : file == null ? List.<TableFolder>of() : file.tables()) {
        Table key = new Table(requireNonNull(route), table.source(), table.location());
        folders.putIfAbsent(key, table);
        readings.computeIfAbsent(key, unused -> new ArrayList<>()).add(file);
      }
    }
    List<Table> real =
        readings.keySet().stream().map(Table::location).distinct().count() > 1
            ? readings.keySet().stream().filter(this::hasObjects).toList()
            : List.of();
    for (Table key : real.isEmpty() ? readings.keySet() : real) {
      Touched<M> touched =
          tables.computeIfAbsent(
              key, unused -> new Touched<>(requireNonNull(folders.get(key)), new HashMap<>()));
      for (StreamedFile file : requireNonNull(readings.get(key))) {
        touched
            .messages
            .computeIfAbsent(
                FileLayout.folderOf(file.path(), tableOf(touched)), unused -> new HashSet<>())
            .add(message);
      }
    }
    return !readings.isEmpty();
  }

  /**
   * A key may or may not be URL-encoded. A folder of the wrong reading is empty, which is harmless
   * unless it names another table.
   */
  private boolean hasObjects(Table table) {
    return hasObjects.computeIfAbsent(
        table.location,
        folder ->
            table.route.allowedFor(folder).allows(folder)
                && !table.route.storage().listing(folder).next(1).isEmpty());
  }

  public Result<M> publish() {
    Set<M> failed = ConcurrentHashMap.newKeySet();
    RunContext context = publisher.context();
    List<Report> parts =
        context
            .executor()
            .map(
                List.copyOf(tables.entrySet()),
                context.settings().jobs(),
                table -> {
                  Map<S3Uri, Set<M>> messages = table.getValue().messages;
                  S3Uri route = locationOf(table.getKey().route);
                  Report report =
                      publisher.publish(new Trigger.Files(route, tableOf(table.getValue())));
                  for (PublishException fault : report.errors()) {
                    S3Uri partition =
                        S3Uri.parse(String.valueOf(fault.origin().manifest())).orElse(route);
                    messages.forEach(
                        (folder, own) ->
                            failed.addAll(
                                partition.equals(route) || folder.contains(partition)
                                    ? own
                                    : Set.of()));
                  }
                  return report;
                });
    return new Result<>(Report.of(parts), failed);
  }

  private static ExportTable tableOf(Touched<?> touched) {
    TableFolder table = touched.table;
    return new ExportTable(
        table.source(),
        table.location(),
        WriteMode.OVERWRITE_PARTITIONS,
        new TableContents.Touched(touched.messages.keySet(), table.sharesFolder()),
        table.keys());
  }

  private static S3Uri locationOf(RunContext route) {
    return requireNonNull(route.settings().route()).location();
  }
}
