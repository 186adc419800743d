package io.gluepublisher.format;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import io.gluepublisher.common.Lists;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.Upload;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.report.RowCounts;
import io.gluepublisher.schema.TableFormat;
import io.gluepublisher.schema.Type;
import io.gluepublisher.source.export.ExportVersion;
import io.gluepublisher.table.CatalogColumn;
import io.gluepublisher.table.CatalogPartition;
import io.gluepublisher.table.CatalogStorage;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.UnmanagedFields;
import io.gluepublisher.table.plan.CurrentTable;
import io.gluepublisher.table.plan.ExportPlan;
import io.gluepublisher.table.plan.PartitionWrites;
import io.gluepublisher.table.plan.PartitionedScan;
import io.gluepublisher.table.plan.TableChange;
import io.gluepublisher.table.plan.TableParameters;
import io.gluepublisher.table.state.FileLedger;
import io.gluepublisher.table.state.PartitionWatermarks;
import io.gluepublisher.table.state.StateCodec;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BiConsumer;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table with any partitions in Glue. Each kind of change becomes a list of {@link
 * PartitionEdit}s, and those are staged alike.
 */
public final class GlueTable implements FormatTable {
  /** The values under which an unpartitioned table stands for its one partition. */
  static final List<String> WHOLE_TABLE = List.of();

  private final FormatContext context;
  private final CurrentTable current;
  private final TableFormat format;
  private final PartitionStore store;
  private final CurrentPartitions partitions;

  public GlueTable(
      FormatContext context, CurrentTable current, TableFormat format, PartitionStore store) {
    this.context = context;
    this.current = current;
    this.format = format;
    this.store = store;
    this.partitions = new CurrentPartitions(context, current, format);
  }

  @Override
  public Type.Struct schema() {
    return current.schema();
  }

  @Override
  public Map<List<String>, PartitionWatermarks> watermarks(
      TableRequest request, PartitionedScan export) {
    partitions.readFor(
        request,
        export,
        request.isOverwrite() || (!request.alsoReplaced().isEmpty() && !request.isStreamed()));
    if (!export.isPartitioned()) {
      return Map.of(WHOLE_TABLE, PartitionState.watermarksOf(partitions.wholeTable()));
    }
    Map<List<String>, PartitionWatermarks> all = new LinkedHashMap<>();
    partitions
        .matched()
        .forEach(
            (values, each) ->
                all.put(values, PartitionState.watermarksOf(partitions.stateOf(each))));
    return all;
  }

  @Override
  public StagedChange stage(TableChange change) {
    if (change.rows() instanceof ExportPlan plan) {
      ExportEdits export = new ExportEdits(context, plan, partitions, store);
      TableDefinition definition = export.located(change.definition());
      PartitionWrites writes = writes(definition, export.edits(), Map.of());
      return staged(
          definition,
          export.edits(),
          writes,
          export.totals(writes.changes(current.definition(), definition)),
          export.facts(definition));
    }
    RestoreEdits restore = new RestoreEdits(context, change, partitions, store);
    PartitionWrites writes =
        writes(change.definition(), restore.edits(), restore.parametersOfDeleted());
    return staged(
        change.definition(),
        restore.edits(),
        writes,
        restore.totals(writes.changes(current.definition(), change.definition())),
        StagedChange.ExportFacts.NONE);
  }

  private StagedChange staged(
      TableDefinition definition,
      List<PartitionEdit> edits,
      PartitionWrites writes,
      StagedChange.Totals totals,
      StagedChange.ExportFacts facts) {
    Optional<PartitionState> whole = PartitionEdit.wholeTable(edits);
    Set<S3Uri> inUse = objectsOf(edits.stream().map(PartitionEdit::after));
    Set<S3Uri> released = objectsOf(edits.stream().map(PartitionEdit::before));
    released.removeAll(inUse);
    List<Upload> uploads = whole.map(PartitionState::uploads).orElse(List.of());
    return new StagedChange(
        whole.map(own -> definition.withLocation(own.location())).orElse(definition),
        PartitionState.watermarksOf(whole.orElse(null)),
        writes,
        new StagedChange.Metadata(parameters -> uploads, Set.of(), released, inUse),
        totals,
        facts);
  }

  /**
   * Only the writes that change something. A partition that is made anew starts from {@code
   * parameters}.
   */
  private static PartitionWrites writes(
      TableDefinition table,
      List<PartitionEdit> edits,
      Map<List<String>, Map<String, String>> parameters) {
    List<CatalogColumn> columns = table.partitionColumns();
    String codec = table.parameters().getOrDefault(TableParameters.COMPRESSION, "none");
    PartitionWrites writes =
        new PartitionWrites(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    for (PartitionEdit edit : edits) {
      CatalogPartition stored = edit.stored();
      PartitionState after = edit.after();
      if (stored != null && after == null) {
        writes.deletes().add(edit.values());
      } else if (stored != null && edit.rewrite() == PartitionEdit.Rewrite.COLUMNS) {
        writes.updates().add(new PartitionWrites.Put(stored.withColumns(columns), List.of()));
      } else if (after != null
          && !edit.values().isEmpty()
          && (stored == null || edit.rewrite() == PartitionEdit.Rewrite.ALL)) {
        Map<String, String> earlier = parameters.getOrDefault(edit.values(), Map.of());
        CatalogPartition base =
            requireNonNullElse(
                stored,
                new CatalogPartition(
                    edit.values(), CatalogStorage.NONE, earlier, UnmanagedFields.NONE));
        CatalogStorage storage =
            TableParameters.storage(
                base.storage(), columns, after.location(), table.storage().format(), codec);
        CatalogPartition partition =
            new CatalogPartition(
                edit.values(), storage, after.parameters(base.parameters()), base.unmanaged());
        (stored == null ? writes.creates() : writes.updates())
            .add(new PartitionWrites.Put(partition, after.uploads()));
      }
    }
    return writes;
  }

  @Override
  public Verification verify() {
    Map<List<String>, PartitionState> all = partitions.states(false);
    List<ExpectedFiles> expected =
        store.expectedFiles(List.copyOf(all.values()), current.filesStoredBy());
    List<FileProblem> problems =
        new ArrayList<>(context.verifier().check(List.copyOf(all.keySet()), expected));
    Set<List<String>> lost =
        problems.stream()
            .filter(FileProblem::isTotal)
            .map(FileProblem::values)
            .filter(values -> requireNonNull(all.get(values)).hadFiles())
            .collect(toSet());
    // People add and drop partitions too.
    Long rows = StateCodec.rows(current.definition().parameters());
    Long counted = RowCounts.sum(all.values().stream().map(PartitionState::rows));
    boolean hasOthers = !all.values().stream().allMatch(PartitionState::hadFiles);
    if (rows != null
        && problems.isEmpty()
        && (counted == null ? hasOthers : !counted.equals(rows))) {
      String problem = "the partitions in Glue are not the published ones";
      problems.add(new FileProblem(FileProblem.Kind.REWRITTEN, WHOLE_TABLE, problem));
    }
    boolean isAll = lost.contains(WHOLE_TABLE) || lost.size() == partitions.all(false).size();
    boolean isRestIntact = problems.stream().allMatch(problem -> lost.contains(problem.values()));
    TableChange.Removal removal =
        new TableChange.Removal(lost::contains, file -> false, isRestIntact);
    return Verification.of(current.definition(), problems)
        .withLoss(lost.isEmpty() ? null : new Verification.Loss(removal, isAll));
  }

  @Override
  public List<S3Uri> dataFolders() {
    Map<S3Uri, FileLedger.Entry> newest = new ConcurrentSkipListMap<>();
    Comparator<FileLedger.Entry> byAge = comparing(FileLedger.Entry::version, ExportVersion.ORDER);
    BiConsumer<String, FileLedger.Entry> add =
        (file, entry) ->
            S3Uri.parse(file)
                .ifPresent(uri -> newest.merge(uri.parent(), entry, BinaryOperator.maxBy(byAge)));
    List<PartitionState> all = List.copyOf(partitions.states(false).values());
    context.executor().forEach(all, partition -> store.filesOf(partition).files().forEach(add));
    return newest.entrySet().stream()
        .sorted(Map.Entry.comparingByValue(byAge))
        .map(Map.Entry::getKey)
        .toList();
  }

  @Override
  public Map<List<String>, Optional<S3Uri>> partitionFolders(Predicate<List<String>> isWanted) {
    Map<List<String>, Optional<S3Uri>> folders = new ConcurrentHashMap<>();
    context
        .executor()
        .forEach(
            Lists.without(
                partitions.states(false).entrySet(),
                partition -> !isWanted.test(partition.getKey())),
            partition ->
                folders.put(
                    partition.getKey(),
                    store.foldersOf(partition.getValue()).stream().findFirst()));
    return folders;
  }

  @Override
  public Set<S3Uri> metadata() {
    return format.pointsAtFolders()
        ? Set.of()
        : objectsOf(partitions.states(false).values().stream());
  }

  private Set<S3Uri> objectsOf(Stream<@Nullable PartitionState> states) {
    return states
        .filter(Objects::nonNull)
        .flatMap(store::objectsOf)
        .collect(toCollection(TreeSet::new));
  }
}
