package io.gluepublisher.operation.publish;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;

import io.gluepublisher.commit.Operation;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.scan.FileLayout;
import io.gluepublisher.schema.Field;
import io.gluepublisher.schema.PartitionValues;
import io.gluepublisher.source.export.ExportTable;
import io.gluepublisher.source.export.ExportVersion;
import io.gluepublisher.source.export.IncrementalRun;
import io.gluepublisher.source.export.Series;
import io.gluepublisher.source.export.TableContents;
import io.gluepublisher.source.export.WriteMode;
import io.gluepublisher.table.plan.CurrentTable;
import io.gluepublisher.table.state.History;
import io.gluepublisher.table.state.StateCodec;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Decides how much of a table an export replaces, where that depends on what the table shows: see
 * {@link Series}.
 */
record LaterRun(TableRequest request, CurrentTable current, PublishAttempt attempt) {
  Operation.Plan plan() {
    TableRequest resolved;
    try {
      resolved = resolve().orElse(null);
    } catch (ExportRejectedException e) {
      if (!attempt.startsAgain() || e.code() != ErrorCode.FILE_MISSING) {
        throw e;
      }
      resolved = request;
    }
    try {
      return resolved == null ? attempt.stale(request) : attempt.plan(resolved);
    } catch (ExportRejectedException e) {
      if (resolved == null
          || resolved.isOverwrite()
          || !(e.code() == ErrorCode.SCHEMA_CONFLICT || request.convertsFrom(current.format()))) {
        throw e;
      }
      if (request.settings().reset()) {
        return attempt.plan(asOverwrite());
      }
      boolean hasBaseline = request.table().series() == Series.RUNS && request.isOverwrite();
      throw e.withNote(
          hasBaseline
              ? "To replace the table, export a new baseline."
              : "To replace the table with this export's rows, publish it once with reset.");
    }
  }

  /** Empty if the export is stale. */
  private Optional<TableRequest> resolve() {
    if (wasOverwrite()) {
      return Optional.of(asOverwrite());
    }
    return switch (request.table().series()) {
      case NONE, PERIODS -> Optional.of(request);
      case UNLOADS -> Optional.of(ofUnload());
      case RUNS ->
          current.keys().names().indexOf(IncrementalRun.KEY) != 0
              ? Optional.of(request)
              : new LaterIncrement(
                      request,
                      current.order(),
                      request.convertsFrom(current.format()),
                      () -> partitionsInside(IncrementalRun.baseOf(request.table().location())))
                  .resolve();
    };
  }

  /** The way out of other keys, types or formats, for an exporter that makes no overwrite. */
  private TableRequest asOverwrite() {
    return request.with(WriteMode.OVERWRITE, request.table().contents(), Set.of());
  }

  /** A retry finds the table half changed, and must go on as it began. */
  private boolean wasOverwrite() {
    return current.isOurs()
        && current.order().unfinished().size() + current.order().applied().size() <= 1
        && History.of(current.definition().parameters(), current.state())
            .lastEntry(entry -> true)
            .filter(
                entry ->
                    !entry.isRolledBack()
                        && request.export().identity().equals(entry.export().identity())
                        && entry.export().mode() == WriteMode.OVERWRITE)
            .isPresent();
  }

  private TableRequest ofUnload() {
    ExportTable unload = request.table();
    Set<List<String>> own =
        FileLayout.of(unload, ((TableContents.Listed) unload.contents()).files()).groups().stream()
            .map(group -> canonical(group.values()))
            .collect(toSet());
    Map<Boolean, Set<List<String>>> others = partitionsInside(unload.location());
    Set<List<String>> outside = others.getOrDefault(false, Set.of());
    if (!own.containsAll(others.getOrDefault(true, Set.of()))) {
      return request.with(WriteMode.OVERWRITE_PARTITIONS, unload.contents(), outside);
    }
    // A newer unload to another folder has replaced this one's partitions, but not those that this
    // one would have.
    ExportVersion latest = current.order().latest();
    return current.isNewerThan(request)
            && !outside.isEmpty()
            && requireNonNull(latest).uri().endsWith("manifest")
        ? request.with(WriteMode.OVERWRITE_PARTITIONS, new TableContents.Listed(List.of()), outside)
        : request;
  }

  /**
   * The table's partitions, by whether they came from this folder. Those that an engine has
   * compacted count as lying with the last export.
   */
  private Map<Boolean, Set<List<String>>> partitionsInside(S3Uri folder) {
    if (current.keys().fields().isEmpty()) {
      return Map.of();
    }
    boolean hasLastExport =
        S3Uri.parse(current.definition().parameters().getOrDefault(StateCodec.MANIFEST, ""))
            .filter(
                last ->
                    folder.contains(last)
                        || (last.isFolder() ? last : last.parent()).contains(folder))
            .isPresent();
    return attempt
        .open()
        .partitionFolders(values -> values.size() == current.keys().fields().size())
        .entrySet()
        .stream()
        .collect(
            groupingBy(
                partition -> partition.getValue().map(folder::contains).orElse(hasLastExport),
                mapping(partition -> canonical(partition.getKey()), toSet())));
  }

  private List<String> canonical(List<String> values) {
    List<Field> keys = current.keys().fields();
    return values.size() != keys.size()
        ? values
        : IntStream.range(0, keys.size())
            .mapToObj(
                n ->
                    PartitionValues.canonical(values.get(n), keys.get(n).type())
                        .orElse(values.get(n)))
            .toList();
  }
}
