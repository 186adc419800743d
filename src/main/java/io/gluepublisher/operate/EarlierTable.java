package io.gluepublisher.operate;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.gluepublisher.catalog.CatalogColumn;
import io.gluepublisher.catalog.TableDefinition;
import io.gluepublisher.config.ColumnExclusions;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.error.SafeText;
import io.gluepublisher.export.Export;
import io.gluepublisher.export.ExportVersion;
import io.gluepublisher.format.RestoreRequest;
import io.gluepublisher.schema.Type;
import io.gluepublisher.state.ExportHistory;
import io.gluepublisher.state.HistoryEntry;
import io.gluepublisher.state.HistoryEntry.Status;
import io.gluepublisher.state.HistoryEntry.Trait;
import io.gluepublisher.state.PreviousRows;
import io.gluepublisher.state.PublishHistory;
import io.gluepublisher.state.PublishedTable;
import io.gluepublisher.state.StateCodec;
import io.gluepublisher.state.TableState;
import io.gluepublisher.state.UndoRecord;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out a table's definition, state and history without one of its exports. The last export is
 * undone with its record. An append that others have followed is taken out by its version.
 *
 * @param undone the positions of the entries whose records are used up, the last published first
 * @param records by position, of the entries that still have one
 */
record EarlierTable(
    PublishedTable current,
    PublishHistory history,
    int target,
    List<Integer> undone,
    Map<Integer, UndoRecord> records) {

  /** Refuses the rollback unless the history allows it. */
  static EarlierTable of(
      PublishedTable table, int target, Function<HistoryEntry, Optional<UndoRecord>> reader) {
    PublishHistory history = table.history();
    List<HistoryEntry> entries = history.entries();
    HistoryEntry entry = entries.get(target);
    List<Integer> later =
        IntStream.range(target + 1, entries.size())
            .filter(at -> entries.get(at).status() != Status.ROLLED_BACK)
            .boxed()
            .toList();
    List<HistoryEntry> standing =
        later.stream().map(entries::get).filter(each -> !each.isRolledBack()).toList();
    if (entry.has(Trait.FIRST)) {
      throw ErrorCode.ROLLBACK_REFUSED.reject(
          "%s is the table's first export, so there is nothing to go back to. Publish a corrected overwrite, or drop the table.",
          entry.export().manifest());
    }
    if (!standing.isEmpty()
        && !(entry.has(Trait.SEPARABLE)
            && standing.stream().allMatch(each -> each.has(Trait.SEPARABLE)))) {
      throw ErrorCode.ROLLBACK_REFUSED.reject(
          "%s has been followed by %s, and only an append of its own files among other such appends, on a symlink or Iceberg table, can be taken out by itself. Roll back the later ones first, the last one first.",
          entry.export().manifest(),
          SafeText.abbreviate(standing.stream().map(each -> each.export().manifest()).toList(), 3));
    }
    List<Integer> undone =
        !standing.isEmpty()
            ? List.of()
            : Stream.concat(later.stream(), Stream.of(target))
                .sorted(Comparator.reverseOrder())
                .toList();
    int oldest =
        Math.min(
            target,
            IntStream.range(0, entries.size())
                .filter(at -> entries.get(at).status() == Status.REMOVED)
                .min()
                .orElse(target));
    Map<Integer, UndoRecord> records = new HashMap<>();
    IntStream.range(oldest, entries.size())
        .filter(at -> entries.get(at).status() != Status.ROLLED_BACK)
        .forEach(
            at ->
                reader
                    .apply(entries.get(at))
                    .filter(record -> record.definition() != null)
                    .ifPresent(record -> records.put(at, record)));
    if (!records.keySet().containsAll(undone)) {
      throw ErrorCode.ROLLBACK_REFUSED.reject(
          "the table's history does not reach to before %s: a table keeps what a rollback needs for its last %d exports and, if that is large, only under metadata_location. Publish a good overwrite with reset.",
          entry.export().manifest(), PublishHistory.MAX_UNDO_RECORDS);
    }
    PublishHistory after = history.with(target, each -> each.with(Status.REMOVED, each.undo()));
    for (int at : undone) {
      after = after.with(at, each -> each.with(Status.ROLLED_BACK, null));
    }
    return new EarlierTable(table, after, target, undone, records);
  }

  List<UndoRecord> undoneRecords() {
    return undone.stream().map(at -> requireNonNull(records.get(at))).toList();
  }

  RestoreRequest request(ColumnExclusions exclusions, boolean verifies) {
    TableDefinition definition = current.definition();
    PreviousRows rows = PreviousRows.NONE;
    for (UndoRecord record : undoneRecords()) {
      definition = requireNonNull(record.definition()).applyTo(definition);
      // The later of these are appends whose rows are gone, so the snapshot is the target's alone.
      rows = record.rows().then(new PreviousRows(rows.areAll(), rows.partitions(), null));
    }
    TableState state =
        StateCodec.tableState(definition.parameters())
            .orElseThrow(EarlierTable::damaged)
            .withLease(null);
    HistoryEntry.Source export = history.entries().get(target).export();
    // Undoing a reset to a published export does not make that export a bad one.
    if (!state.history().applied().contains(export.identity())) {
      state = state.withHistory(without(export, state.history(), state.history().latest()));
    }

    Set<ExportVersion> removedAppends = new HashSet<>();
    Set<String> removedColumns = new HashSet<>();
    for (int at : removed()) {
      HistoryEntry.Source append = history.entries().get(at).export();
      HistoryEntry.Source newest = newestBefore(append);
      if (Objects.equals(append.version(), state.history().latest()) && newest != null) {
        definition =
            definition.withParameters(
                all ->
                    all.putAll(
                        Map.of(
                            StateCodec.MANIFEST,
                            newest.manifest(),
                            StateCodec.EXPORT_ID,
                            requireNonNullElse(newest.exportId(), ""),
                            StateCodec.EXPORTED_AT,
                            String.valueOf(newest.exportedAt()))));
      }
      state =
          state.withHistory(
              without(
                  append,
                  state.history(),
                  newest == null ? state.history().latest() : newest.version()));
      removedAppends.add(Optional.ofNullable(append.version()).orElseThrow(EarlierTable::damaged));
      removedColumns.addAll(columnsOnlyIn(at));
    }
    Type.Struct shown = CatalogColumn.toStruct(definition.storage().columns());
    List<String> keys = state.columns().keys();
    List<String> excluded =
        shown.paths().filter(path -> exclusions.excludes(path) && !keys.contains(path)).toList();
    if (!excluded.isEmpty()) {
      // The earlier exports' own settings no longer give this table, so no replay is unchanged.
      state = state.withHistory(state.history().under(Export.hash("without " + excluded)));
    }
    UnaryOperator<Type.Struct> left =
        columns ->
            columns.without(path -> removedColumns.contains(path) || excluded.contains(path));
    state =
        state.narrowed(
            left, exclusions.afterMeeting(excluded.stream()), current.state().owner().route());
    definition =
        definition.withStorage(
            definition
                .storage()
                .withColumns(
                    definition.storage().columns().stream()
                        .flatMap(column -> column.narrowed(left).stream())
                        .toList()));
    return new RestoreRequest(
        export.manifest(),
        new PublishedTable(
            current.name(), current.table().withDefinition(state.storedIn(definition)), state),
        rows,
        removedAppends,
        removedColumns,
        exclusions,
        verifies);
  }

  /** A folder that was published by hand is not kept out. */
  static ExportHistory without(
      HistoryEntry.Source export, ExportHistory ordering, @Nullable ExportVersion newest) {
    ExportVersion version = export.version();
    return version == null || export.identity() == null
        ? ordering
        : ordering.without(export.identity(), version, newest);
  }

  /** The appends that were taken out from among others, and have not been published again. */
  private List<Integer> removed() {
    List<HistoryEntry> entries = history.entries();
    return IntStream.range(0, entries.size())
        .filter(at -> entries.get(at).status() == Status.REMOVED)
        .filter(
            at ->
                standingAfter(at)
                    .noneMatch(
                        later ->
                            Objects.equals(
                                entries.get(later).export().identity(),
                                entries.get(at).export().identity())))
        .boxed()
        .toList();
  }

  private IntStream standingAfter(int position) {
    return IntStream.range(position + 1, history.entries().size())
        .filter(at -> !history.entries().get(at).isRolledBack());
  }

  private HistoryEntry.@Nullable Source newestBefore(HistoryEntry.Source append) {
    return history.entries().stream()
        .filter(entry -> !entry.isRolledBack())
        .map(HistoryEntry::export)
        .filter(
            other ->
                other.version() != null
                    && ExportVersion.ORDER.compare(other.version(), append.version()) < 0)
        .max(comparing(HistoryEntry.Source::version, ExportVersion.ORDER))
        .orElse(null);
  }

  /** The columns that an append added, and that no later export is known to have. */
  private List<String> columnsOnlyIn(int position) {
    UndoRecord record = records.get(position);
    return record == null
        ? List.of()
        : record.columns().added().stream()
            .filter(
                name ->
                    standingAfter(position)
                        .mapToObj(records::get)
                        .allMatch(
                            later -> later != null && later.columns().lacked().contains(name)))
            .toList();
  }

  private static PublishException damaged() {
    return ErrorCode.ROLLBACK_REFUSED.reject(
        "the table's history is damaged. Publish a good overwrite with reset.");
  }
}
