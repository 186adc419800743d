package io.gluepublisher.format;

import io.gluepublisher.common.BoundedExecutor;
import io.gluepublisher.common.Lists;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.format.PartitionEdit.Rewrite;
import io.gluepublisher.report.ChangedPartitions;
import io.gluepublisher.report.RowCounts;
import io.gluepublisher.schema.SchemaDiff;
import io.gluepublisher.schema.TableFormat;
import io.gluepublisher.schema.Type;
import io.gluepublisher.schema.rules.Cure;
import io.gluepublisher.schema.rules.Rule;
import io.gluepublisher.table.BasicStatistics;
import io.gluepublisher.table.CatalogColumn;
import io.gluepublisher.table.CatalogPartition;
import io.gluepublisher.table.CatalogStorage;
import io.gluepublisher.table.StorageFormat;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.plan.CurrentTable;
import io.gluepublisher.table.plan.ExportPartition;
import io.gluepublisher.table.plan.ExportPlan;
import io.gluepublisher.table.plan.OrderedPartition;
import io.gluepublisher.table.state.FileDigest;
import io.gluepublisher.table.state.Ordering;
import io.gluepublisher.table.state.PreviousRows;
import io.gluepublisher.table.state.StateCodec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an export does to the partitions in Glue, and the sums of that for the result and for a
 * rollback.
 */
final class ExportEdits {
  /**
   * @param exported null if the export adds no file to the partition
   */
  private record Entry(
      PartitionEdit edit, @Nullable ExportPartition exported, Ordering.Survivors survivors) {
    long exportedRows() {
      return exported == null ? 0 : exported.summary().statistics().rows();
    }

    boolean isChange() {
      return exported != null || edit.isChange();
    }
  }

  private final FormatContext context;
  private final ExportPlan plan;
  private final TableRequest request;
  private final CurrentTable current;
  private final CurrentPartitions partitions;
  private final PartitionStore store;
  private final List<CatalogColumn> columns;
  private final Map<List<CatalogColumn>, Boolean> compatible = new ConcurrentHashMap<>();
  private final List<Entry> entries = new ArrayList<>();

  ExportEdits(
      FormatContext context, ExportPlan plan, CurrentPartitions partitions, PartitionStore store) {
    this.context = context;
    this.plan = plan;
    this.request = plan.request();
    this.current = plan.current();
    this.partitions = partitions;
    this.store = store;
    this.columns = CatalogColumn.of(plan.columns().table());
    if (plan.columns().state().partitionsBehind()) {
      partitions.readFor(request, plan.export(), true);
    }
    if (plan.export().isPartitioned()) {
      addPartitions();
    } else {
      addWholeTable();
    }
    partitions.unmatched().forEach(stored -> entries.add(ofUnmatched(stored)));
    store.requireValid(plan);
  }

  private void addWholeTable() {
    PartitionState before = partitions.wholeTable();
    entries.add(
        plan.partitions().isEmpty()
            ? new Entry(PartitionEdit.ofWholeTable(before, before), null, Ordering.Survivors.ALL)
            : of(plan.partitions().get(0), null, before));
  }

  private void addPartitions() {
    // Folders need no reading, so handing them to other threads would cost more than the work.
    BoundedExecutor executor =
        plan.format().pointsAtFolders() ? BoundedExecutor.SAME_THREAD : context.executor();
    entries.addAll(
        executor.map(
            Lists.without(
                plan.partitions(),
                each ->
                    each.exported() == null
                        && !partitions.matched().containsKey(each.canonicalValues())),
            this::of));
    Map<List<String>, CatalogPartition> untouched = new LinkedHashMap<>(partitions.matched());
    plan.partitions().forEach(partition -> untouched.remove(partition.canonicalValues()));
    untouched.values().forEach(stored -> entries.add(unchanged(stored)));
    PartitionState unpartitioned = partitions.wholeTable();
    if (unpartitioned != null) {
      entries.add(
          new Entry(
              PartitionEdit.ofWholeTable(unpartitioned, null), null, Ordering.Survivors.NONE));
    }
  }

  private Entry of(OrderedPartition partition) {
    CatalogPartition stored = partitions.matched().get(partition.canonicalValues());
    return of(partition, stored, partitions.stateOf(stored));
  }

  private Entry of(
      OrderedPartition partition,
      @Nullable CatalogPartition stored,
      @Nullable PartitionState before) {
    ExportPartition exported = partition.addsFiles() ? partition.exported() : null;
    boolean stays =
        partition.ordering().isSuperseded()
            || (before != null
                && current.isOurs()
                && !request.speaksFor(
                    () -> store.foldersOf(before),
                    exported != null && !exported.summary().isEmpty()));
    PartitionState after =
        stays
            ? before
            : partition.removesPartition()
                ? null
                : store.locate(plan, exported, before, partition.ordering());
    Rewrite rewrite = Rewrite.NOTHING;
    if (stored != null && after != null) {
      boolean isTouched = exported != null || !after.equals(before);
      rewrite = isTouched && differs(stored, after) ? Rewrite.ALL : forColumns(stored);
    }
    List<String> values =
        stored != null
            ? stored.values()
            : exported == null ? GlueTable.WHOLE_TABLE : exported.values();
    return new Entry(
        new PartitionEdit(values, stored, before, after, rewrite),
        exported,
        partition.ordering().survivors());
  }

  private boolean differs(CatalogPartition stored, PartitionState after) {
    Map<String, String> old = new HashMap<>(stored.parameters());
    Map<String, String> parameters = after.parameters(old);
    List.of(old, parameters).forEach(each -> each.remove(StateCodec.FILES));
    // Another tool's partitions can have any columns.
    return !current.isOurs()
        || !stored.storage().location().equals(after.location())
        || !stored.storage().format().equals(StorageFormat.of(plan.format()))
        || !old.equals(parameters)
        || plan.mustStoreDigest(FileDigest.in(stored.parameters()), after.files())
        || !hasCompatibleColumns(stored)
        || forColumns(stored) != Rewrite.NOTHING;
  }

  /** A partition whose rows stay may still need the table's new columns. */
  private Rewrite forColumns(CatalogPartition stored) {
    return plan.columns().state().partitionsBehind() && !stored.storage().columns().equals(columns)
        ? Rewrite.COLUMNS
        : Rewrite.NOTHING;
  }

  /**
   * An older column list will do if it has the export's columns and the table's only adds to it.
   */
  private boolean hasCompatibleColumns(CatalogPartition stored) {
    return !partitions.haveColumns()
        || compatible.computeIfAbsent(stored.storage().columns(), this::areCompatible);
  }

  private boolean areCompatible(List<CatalogColumn> columns) {
    Type.Struct own = CatalogColumn.toStruct(columns);
    return SchemaDiff.isAdditive(own, plan.columns().table())
        && SchemaDiff.isAdditive(plan.columns().export(), own);
  }

  private Entry ofUnmatched(CatalogPartition stored) {
    PartitionState before = partitions.stateOf(stored);
    Ordering ordering = current.ordering(request, PartitionState.watermarksOf(before));
    if (!request.isOverwrite()) {
      Optional<List<String>> values = plan.export().canonical(stored.values());
      boolean isReplaced =
          request.mode().replaces()
              && !ordering.isSuperseded()
              && plan.partitions().stream()
                  .anyMatch(partition -> values.equals(Optional.of(partition.canonicalValues())));
      if (!isReplaced) {
        return unchanged(stored);
      }
    } else if (plan.isLate() && ordering.survivors() != Ordering.Survivors.NONE) {
      throw ErrorCode.SCHEMA_CONFLICT.reject(
          "a newer export's partition %s does not fit the partition keys %s. Publish with reset to discard it.",
          stored.values(), plan.export().keys().fields());
    }
    return new Entry(PartitionEdit.deleting(stored, before), null, Ordering.Survivors.NONE);
  }

  private Entry unchanged(CatalogPartition stored) {
    PartitionState same = PartitionState.at(stored.storage().location());
    return new Entry(
        new PartitionEdit(stored.values(), stored, same, same, forColumns(stored)),
        null,
        Ordering.Survivors.ALL);
  }

  List<PartitionEdit> edits() {
    return entries.stream().map(Entry::edit).toList();
  }

  /**
   * The definition with a partitioned table's location, and with the SerDe parameters that its
   * files need.
   */
  TableDefinition located(TableDefinition definition) {
    CatalogStorage storage = definition.storage();
    if (plan.export().isPartitioned()) {
      storage =
          isPartial() ? storage : storage.withLocation(store.tableLocation(plan.scan()).toString());
      String root = storage.folder().map(S3Uri::toString).orElse("");
      for (Entry entry : entries) {
        PartitionState after = entry.edit.after();
        if (after != null && entry.isChange() && !after.location().startsWith(root)) {
          context.findings().add(Rule.OUTSIDE_TABLE_LOCATION, after.location(), storage.location());
        }
      }
    }
    for (Cure cure :
        plan.format().pointsAtFolders()
            ? context.findings().cures(TableFormat.HIVE)
            : Set.<Cure>of()) {
      storage =
          storage.withSerdeParameter(
              cure.property(),
              storage.serdeParameters().getOrDefault(cure.property(), cure.value()));
    }
    return definition.withStorage(storage);
  }

  private boolean isPartial() {
    return current.exists() && !request.isOverwrite() && plan.export().isPartitioned();
  }

  StagedChange.Totals totals(ChangedPartitions changed) {
    // People add and drop partitions too, so the totals are exact only if all partitions were read.
    // Another tool's may be estimates.
    Optional<BasicStatistics> statistics =
        !isPartial()
            ? PartitionEdit.total(edits())
            : BasicStatistics.in(current.definition().parameters())
                .filter(unused -> current.isOurs() && changed.total() == 0);
    boolean replacesAll = request.isOverwrite() && !plan.isLate();
    List<CatalogPartition> stored =
        edits().stream().map(PartitionEdit::stored).filter(Objects::nonNull).toList();
    Long replaced =
        replacesAll
            ? current.rows(stored)
            : RowCounts.sum(entries.stream().map(ExportEdits::replacedRows));
    Predicate<Entry> replaces =
        entry ->
            request.mode().replaces()
                && (entry.edit.stored() != null || entry.edit.before() != null);
    long replacing =
        entries.stream()
            .filter(entry -> request.isOverwrite() || replaces.test(entry))
            .mapToLong(Entry::exportedRows)
            .sum();
    Long before =
        !current.exists() || replacesAll
            ? replaced
            : current.isOurs() ? StateCodec.rows(current.definition().parameters()) : null;
    Stream<@Nullable Long> added = entries.stream().map(ExportEdits::addedRows);
    Long after =
        statistics
            .map(BasicStatistics::rows)
            .orElse(RowCounts.sum(Stream.concat(Stream.<@Nullable Long>of(before), added)));
    FileDigest files = PartitionEdit.wholeTable(edits()).map(PartitionState::files).orElse(null);
    RowCounts rows = new RowCounts(replaced, replacing, before, after);
    return new StagedChange.Totals(statistics, changed, rows, files, List.of());
  }

  private static @Nullable Long rowsBefore(PartitionEdit edit) {
    return edit.stored() != null
        ? StateCodec.rows(edit.stored().parameters())
        : rowsOf(edit.before());
  }

  private static @Nullable Long rowsOf(@Nullable PartitionState state) {
    return state == null ? Long.valueOf(0) : state.rows();
  }

  private static @Nullable Long replacedRows(Entry entry) {
    Long before = rowsBefore(entry.edit);
    Long after = rowsOf(entry.edit.after());
    return switch (entry.survivors) {
      case SUPERSEDED, ALL -> Long.valueOf(0);
      case NONE -> before;
      case NEWER_APPENDS ->
          before == null || after == null
              ? null
              : Long.valueOf(Math.max(0, before - (after - entry.exportedRows())));
    };
  }

  private static @Nullable Long addedRows(Entry entry) {
    if (!entry.isChange()) {
      return 0L;
    }
    Long before = rowsBefore(entry.edit);
    Long after = rowsOf(entry.edit.after());
    return before == null || after == null ? null : Long.valueOf(after - before);
  }

  StagedChange.ExportFacts facts(TableDefinition definition) {
    boolean areAll = request.isOverwrite();
    // Under other keys, a new partition's values may be those of an earlier one.
    boolean namesNew =
        plan.export().isPartitioned() && current.definition().hasKeys(plan.glueKeys());
    List<PreviousRows.Partition> previous =
        entries.stream()
            .filter(
                entry ->
                    current.isOurs()
                        && (areAll ? namesNew || entry.edit.stored() != null : entry.isChange()))
            .map(this::previous)
            .toList();
    boolean hasNewList =
        entries.stream()
            .anyMatch(
                entry -> entry.edit.after() != null && !entry.edit.after().uploads().isEmpty());
    return new StagedChange.ExportFacts(
        new PreviousRows(areAll, previous, null),
        !request.mode().replaces() && store.listsOnlyOwnFiles(),
        List.of(),
        Cure.in(definition.storage().serdeParameters()),
        hasNewList);
  }

  private PreviousRows.Partition previous(Entry entry) {
    PartitionEdit edit = entry.edit;
    PreviousRows.Append append =
        !request.mode().replaces()
                && plan.format().pointsAtFolders()
                && entry.exported != null
                && edit.before() != null
                && edit.after() != null
            ? new PreviousRows.Append(entry.exported.digest(), edit.after().files())
            : null;
    return edit.stored() == null
        ? new PreviousRows.Partition(edit.values(), null, Map.of(), append)
        : PreviousRows.Partition.of(edit.stored(), append);
  }
}
