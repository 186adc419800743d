package io.gluepublisher.format;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.gluepublisher.format.PartitionEdit.Rewrite;
import io.gluepublisher.report.RowCounts;
import io.gluepublisher.schema.SchemaDiff;
import io.gluepublisher.source.export.ExportVersion;
import io.gluepublisher.table.BasicStatistics;
import io.gluepublisher.table.CatalogColumn;
import io.gluepublisher.table.CatalogPartition;
import io.gluepublisher.table.plan.CurrentTable;
import io.gluepublisher.table.plan.PartitionWrites;
import io.gluepublisher.table.plan.TableChange;
import io.gluepublisher.table.state.FileDigest;
import io.gluepublisher.table.state.PreviousRows;
import io.gluepublisher.table.state.StateCodec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What a rollback or a prune does to the partitions in Glue. */
final class RestoreEdits {
  private final FormatContext context;
  private final TableChange change;
  private final CurrentTable table;
  private final PartitionStore store;
  private final int epoch;
  private final Map<List<String>, CatalogPartition> stored = new LinkedHashMap<>();
  private final Map<List<String>, PartitionState> current;
  private final Map<List<String>, PreviousRows.Partition> previous = new LinkedHashMap<>();
  private final List<PartitionEdit> edits = new ArrayList<>();
  private boolean keepsCount;

  RestoreEdits(
      FormatContext context,
      TableChange change,
      CurrentPartitions partitions,
      PartitionStore store) {
    this.context = context;
    this.change = change;
    this.table = partitions.table();
    this.store = store;
    this.epoch = change.state().order().epoch();
    boolean restores = change.rows() instanceof TableChange.Restore;
    partitions.all(restores).forEach(partition -> stored.put(partition.values(), partition));
    this.current = partitions.states(restores);
    if (change.rows() instanceof TableChange.Restore restore) {
      restore(restore);
    } else {
      remove((TableChange.Removal) change.rows());
    }
  }

  private void remove(TableChange.Removal removal) {
    current.forEach(
        (values, state) -> {
          PartitionState after =
              !removal.partitions().test(values)
                  ? state
                  : values.isEmpty() ? store.emptied(state, epoch) : null;
          edits.add(new PartitionEdit(values, stored.get(values), state, after, Rewrite.NOTHING));
        });
  }

  private void restore(TableChange.Restore restore) {
    restore
        .previous()
        .partitions()
        .forEach(partition -> previous.put(partition.values(), partition));
    keepsCount = true;
    if (!table.definition().hasKeys(change.definition().keys())) {
      stored
          .values()
          .forEach(
              partition ->
                  edits.add(PartitionEdit.deleting(partition, current.remove(partition.values()))));
      current.values().forEach(whole -> edits.add(PartitionEdit.ofWholeTable(whole, null)));
      stored.clear();
      current.clear();
    }
    Map<List<String>, PartitionState> earlier = earlier(restore.previous());
    if (restore.verifies()) {
      requireIntact(earlier, restore);
    }
    Map<List<String>, PartitionState> after = withoutAppends(earlier, restore.removedAppends());
    List<CatalogColumn> columns =
        change.definition().storage().columns().stream()
            .map(CatalogColumn::withoutAnnotations)
            .toList();
    Map<List<CatalogColumn>, Boolean> fits = new HashMap<>();
    Set<List<String>> all = new LinkedHashSet<>(earlier.keySet());
    all.addAll(stored.keySet());
    for (List<String> values : all) {
      CatalogPartition now = stored.get(values);
      PartitionState state = after.get(values);
      boolean hasRightColumns =
          now == null
              || (previous.containsKey(values)
                  ? now.storage().columns().equals(columns)
                  : fits.computeIfAbsent(
                      now.storage().columns(),
                      own ->
                          SchemaDiff.isAdditive(
                              CatalogColumn.toStruct(own), CatalogColumn.toStruct(columns))));
      Rewrite rewrite =
          !Objects.equals(state, current.get(values))
              ? Rewrite.ALL
              : hasRightColumns ? Rewrite.NOTHING : Rewrite.COLUMNS;
      edits.add(new PartitionEdit(values, now, current.get(values), state, rewrite));
    }
  }

  private Map<List<String>, PartitionState> earlier(PreviousRows rows) {
    if (change.definition().keys().isEmpty()) {
      return Map.of(GlueTable.WHOLE_TABLE, PartitionState.of(change.definition(), change.state()));
    }
    Map<List<String>, PartitionState> earlier = new LinkedHashMap<>(current);
    if (rows.areAll()) {
      // What people and engines have added since stays.
      earlier
          .values()
          .removeIf(
              state ->
                  state.files() != null
                      || !state.watermarks().isBlank()
                      || store.objectsOf(state).findAny().isPresent());
      keepsCount = previous.keySet().containsAll(earlier.keySet());
    }
    previous.forEach(
        (values, partition) ->
            earlier.compute(
                values,
                (same, now) ->
                    partition.location() == null
                        ? null
                        : PartitionState.of(partition.location(), partition.parameters())));
    return earlier;
  }

  private void requireIntact(
      Map<List<String>, PartitionState> earlier, TableChange.Restore restore) {
    List<List<String>> values = new ArrayList<>();
    List<PartitionStore.Restored> changed = new ArrayList<>();
    earlier.forEach(
        (own, state) -> {
          PreviousRows.Append append =
              previous.containsKey(own) ? previous.get(own).append() : null;
          if (append != null || !showsSameFiles(state, current.get(own))) {
            values.add(own);
            changed.add(new PartitionStore.Restored(state, current.get(own), append));
          }
        });
    FileProblem.refuseRollback(
        context
            .verifier()
            .check(values, store.returningFiles(changed, change, restore.removedAppends())));
  }

  /** Without a digest, only the same export's watermarks show that nothing was written in place. */
  private static boolean showsSameFiles(PartitionState earlier, @Nullable PartitionState current) {
    return earlier.equals(current)
        || (current != null
            && earlier.files() != null
            && earlier.files().equals(current.files())
            && earlier.location().equals(current.location()));
  }

  private Map<List<String>, PartitionState> withoutAppends(
      Map<List<String>, PartitionState> partitions, Set<ExportVersion> appends) {
    Map<List<String>, PartitionState> after = new ConcurrentHashMap<>(partitions);
    List<List<String>> appendedTo =
        partitions.entrySet().stream()
            .filter(
                partition ->
                    appends.stream()
                        .anyMatch(
                            append ->
                                ExportVersion.ORDER.compare(
                                        append, partition.getValue().watermarks().appended())
                                    <= 0))
            .map(Map.Entry::getKey)
            .toList();
    context
        .aws()
        .executor()
        .forEach(
            appendedTo,
            values -> {
              PartitionState earlier = requireNonNull(partitions.get(values));
              PartitionState left = store.without(earlier, appends, epoch);
              after.compute(
                  values,
                  (same, old) ->
                      !values.isEmpty()
                              && left.statistics().equals(Optional.of(BasicStatistics.ZERO))
                          ? null
                          : left);
            });
    return after;
  }

  List<PartitionEdit> edits() {
    return edits;
  }

  /** The parameters that partitions had before the export deleted them. */
  Map<List<String>, Map<String, String>> parametersOfDeleted() {
    return previous.values().stream()
        .collect(toMap(PreviousRows.Partition::values, PreviousRows.Partition::parameters));
  }

  StagedChange.Totals totals(PartitionWrites writes) {
    Optional<BasicStatistics> statistics =
        PartitionEdit.total(edits)
            .filter(
                unused ->
                    !(change.rows() instanceof TableChange.Removal removal)
                        || removal.isRestIntact());
    Long rows =
        statistics
            .map(BasicStatistics::rows)
            .orElse(keepsCount ? StateCodec.rows(change.definition().parameters()) : null);
    FileDigest files =
        edits.stream()
            .filter(edit -> edit.values().isEmpty())
            .map(PartitionEdit::after)
            .filter(Objects::nonNull)
            .findAny()
            .map(PartitionState::files)
            .orElse(null);
    return new StagedChange.Totals(
        statistics,
        writes.counts(),
        new RowCounts(null, 0, StateCodec.rows(table.definition().parameters()), rows),
        files,
        List.of());
  }
}
