package io.gluepublisher.format;

import static java.util.stream.Collectors.toMap;

import io.gluepublisher.format.PartitionEdit.Rewrite;
import io.gluepublisher.report.ChangedPartitions;
import io.gluepublisher.report.RowCounts;
import io.gluepublisher.schema.SchemaDiff;
import io.gluepublisher.source.export.ExportVersion;
import io.gluepublisher.table.BasicStatistics;
import io.gluepublisher.table.CatalogColumn;
import io.gluepublisher.table.CatalogPartition;
import io.gluepublisher.table.plan.CurrentTable;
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
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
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
    for (Map.Entry<List<String>, PartitionState> partition : current.entrySet()) {
      List<String> values = partition.getKey();
      PartitionState after = partition.getValue();
      if (removal.partitions().test(values)) {
        after = values.isEmpty() ? store.emptied(after, epoch) : null;
      }
      edits.add(
          new PartitionEdit(
              values, stored.get(values), partition.getValue(), after, Rewrite.NOTHING));
    }
  }

  private void restore(TableChange.Restore restore) {
    restore.previous().partitions().forEach(each -> previous.put(each.values(), each));
    keepsCount = true;
    if (!table.definition().hasKeys(change.definition().keys())) {
      stored.forEach(
          (values, each) -> edits.add(PartitionEdit.deleting(each, current.remove(values))));
      current.values().forEach(whole -> edits.add(PartitionEdit.ofWholeTable(whole, null)));
      stored.clear();
      current.clear();
    }
    Map<List<String>, PartitionState> earlier = earlier(restore.previous());
    if (restore.verifies()) {
      requireIntact(earlier, restore);
    }
    Map<List<String>, PartitionState> after = withoutAppends(earlier, restore.removedAppends());
    List<CatalogColumn> columns = change.definition().partitionColumns();
    Map<List<CatalogColumn>, Boolean> fits = new HashMap<>();
    Function<List<CatalogColumn>, Boolean> isAdditive =
        own -> SchemaDiff.isAdditive(CatalogColumn.toStruct(own), change.definition().schema());
    Set<List<String>> all = new LinkedHashSet<>(earlier.keySet());
    all.addAll(stored.keySet());
    for (List<String> values : all) {
      CatalogPartition now = stored.get(values);
      PartitionState state = after.get(values);
      boolean hasRightColumns =
          now == null
              || (previous.containsKey(values)
                  ? now.storage().columns().equals(columns)
                  : fits.computeIfAbsent(now.storage().columns(), isAdditive));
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
      earlier.values().removeIf(this::isPublished);
      keepsCount = previous.keySet().containsAll(earlier.keySet());
    }
    for (PreviousRows.Partition each : previous.values()) {
      String location = each.location();
      earlier.compute(
          each.values(),
          (same, now) -> location == null ? null : PartitionState.of(location, each.parameters()));
    }
    return earlier;
  }

  private boolean isPublished(PartitionState state) {
    return state.files() != null
        || !state.watermarks().isBlank()
        || store.objectsOf(state).findAny().isPresent();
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
    List<ExpectedFiles> returning = store.returningFiles(changed, change, restore.removedAppends());
    FileProblem.refuseRollback(context.verifier().check(values, returning));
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
    ExportVersion oldest = appends.stream().min(ExportVersion.ORDER).orElse(null);
    Predicate<PartitionState> mayHaveAny =
        state ->
            oldest != null
                && ExportVersion.ORDER.compare(oldest, state.watermarks().appended()) <= 0;
    Consumer<Map.Entry<List<String>, PartitionState>> takeOut =
        partition -> {
          PartitionState left = store.without(partition.getValue(), appends, epoch);
          boolean goes =
              !partition.getKey().isEmpty()
                  && left.statistics().equals(Optional.of(BasicStatistics.ZERO));
          after.compute(partition.getKey(), (same, old) -> goes ? null : left);
        };
    context
        .executor()
        .forEach(
            partitions.entrySet().stream()
                .filter(each -> mayHaveAny.test(each.getValue()))
                .toList(),
            takeOut);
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

  StagedChange.Totals totals(ChangedPartitions changed) {
    boolean addsUp =
        !(change.rows() instanceof TableChange.Removal removal) || removal.isRestIntact();
    Optional<BasicStatistics> statistics = addsUp ? PartitionEdit.total(edits) : Optional.empty();
    Long counted = keepsCount ? StateCodec.rows(change.definition().parameters()) : null;
    Long before = StateCodec.rows(table.definition().parameters());
    RowCounts rows =
        new RowCounts(null, 0, before, statistics.map(BasicStatistics::rows).orElse(counted));
    FileDigest files = PartitionEdit.wholeTable(edits).map(PartitionState::files).orElse(null);
    return new StagedChange.Totals(statistics, changed, rows, files, List.of());
  }
}
