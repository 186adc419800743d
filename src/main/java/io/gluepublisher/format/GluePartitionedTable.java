package io.gluepublisher.format;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import io.gluepublisher.aws.glue.PartitionReader;
import io.gluepublisher.catalog.BasicStatistics;
import io.gluepublisher.catalog.CatalogColumn;
import io.gluepublisher.catalog.CatalogPartition;
import io.gluepublisher.catalog.CatalogTable;
import io.gluepublisher.catalog.TableDefinition;
import io.gluepublisher.concurrent.BoundedExecutor;
import io.gluepublisher.context.PublishContext;
import io.gluepublisher.context.TableRequest;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.export.ExportVersion;
import io.gluepublisher.export.FormatName;
import io.gluepublisher.plan.CurrentTable;
import io.gluepublisher.plan.FormatPlan;
import io.gluepublisher.plan.PartitionChange;
import io.gluepublisher.plan.PartitionWrites;
import io.gluepublisher.plan.PartitionedScan;
import io.gluepublisher.plan.TablePlan;
import io.gluepublisher.rules.Findings;
import io.gluepublisher.rules.Rule;
import io.gluepublisher.schema.Type;
import io.gluepublisher.state.FileLedger;
import io.gluepublisher.state.Ordering;
import io.gluepublisher.state.PartitionWatermarks;
import io.gluepublisher.storage.S3Uri;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BiConsumer;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table with any partitions in Glue. Its {@link LocationStrategy} says where each one points. */
public final class GluePartitionedTable implements OpenTable {
  private final PublishContext context;
  private final TableRequest request;
  private final CurrentTable current;
  private final FormatName format;
  private final LocationStrategy locations;
  private final Findings findings;
  private final PartitionReader reader;
  private CurrentPartitions partitions = CurrentPartitions.NONE;

  public GluePartitionedTable(
      PublishContext context,
      TableRequest request,
      CurrentTable current,
      FormatName format,
      LocationStrategy locations,
      Findings findings) {
    this.context = context;
    this.request = request;
    this.current = current;
    this.format = format;
    this.locations = locations;
    this.findings = findings;
    this.reader = context.partitionsOf(request.name(), current.definition());
  }

  @Override
  public Type.Struct schema() {
    return current.schema();
  }

  @Override
  public Map<List<String>, PartitionWatermarks> readWatermarks(PartitionedScan export) {
    partitions = CurrentPartitions.read(reader, request, current, export, request.isOverwrite());
    if (!export.isPartitioned()) {
      return Map.of(List.of(), watermarksOf(locationOfTable()));
    }
    Map<List<String>, PartitionWatermarks> all = new LinkedHashMap<>();
    partitions.matched().forEach((values, each) -> all.put(values, watermarksOf(locationOf(each))));
    return all;
  }

  @Override
  public FormatPlan stage(TablePlan plan) {
    if (plan.columns().state().partitionsBehind() && !partitions.areAll()) {
      partitions = CurrentPartitions.read(reader, request, current, plan.export(), true);
    }
    FormatPlan staged =
        plan.export().isPartitioned() ? stagePartitions(plan) : stageWholeTable(plan);
    locations.requireValid();
    return staged;
  }

  private FormatPlan stageWholeTable(TablePlan plan) {
    PartitionLocation before = locationOfTable();
    PartitionUpdate own =
        plan.partitions().isEmpty()
            ? new PartitionUpdate(null, List.of(), null, before, before, Ordering.Survivors.ALL)
            : updateOf(plan.partitions().get(0), null, before);
    PartitionLocation after = requireNonNull(own.after());
    List<PartitionUpdate> all = new ArrayList<>();
    partitions.unmatched().forEach(stored -> all.add(updateOfUnmatched(plan, stored)));
    PartitionWrites writes =
        new PartitionWrites(
            List.of(), List.of(), all.stream().map(PartitionUpdate::values).toList());
    all.add(own);
    PartitionUpdates updates = new PartitionUpdates(plan, all);
    return new FormatPlan(
        entry(plan, after.location()),
        after.watermarks(),
        new FormatPlan.Totals(
            after.statistics(),
            writes.counts(),
            updates.rows(after.statistics()),
            after.files(),
            List.of()),
        writes,
        after.uploads(),
        updates.obsolete(locations),
        updates.undo(locations));
  }

  private FormatPlan stagePartitions(TablePlan plan) {
    // Folders need no reading, so handing them to other threads would cost more than the work.
    BoundedExecutor executor =
        plan.format().pointsAtFolders() ? BoundedExecutor.SAME_THREAD : context.executor();
    List<PartitionUpdate> all = new ArrayList<>(executor.map(plan.partitions(), this::updateOf));
    Map<List<String>, CatalogPartition> untouched = new LinkedHashMap<>(partitions.matched());
    plan.partitions().forEach(change -> untouched.remove(change.canonicalValues()));
    untouched.values().forEach(stored -> all.add(unchanged(stored)));
    partitions.unmatched().forEach(stored -> all.add(updateOfUnmatched(plan, stored)));

    boolean isPartial = current.exists() && !request.isOverwrite();
    String root =
        isPartial
            ? current.definition().storage().location()
            : locations.tableLocation(plan.export().scan()).toString();
    String rootFolder = S3Uri.parse(root).map(uri -> uri.asFolder().toString()).orElse("");
    PartitionDiff diff =
        new PartitionDiff(plan, locations.storageFormat(), partitions.haveColumns());
    for (PartitionUpdate update : all) {
      PartitionLocation after = update.after();
      if (after == null) {
        diff.delete(update.values());
      } else if (update.isChange()) {
        diff.put(update.stored(), update.values(), after);
        if (!after.location().startsWith(rootFolder)) {
          findings.add(Rule.OUTSIDE_TABLE_LOCATION, after.location(), root);
        }
      } else {
        diff.keep(requireNonNull(update.stored()));
      }
    }
    PartitionWrites writes = diff.writes();
    PartitionUpdates updates = new PartitionUpdates(plan, all);
    // People add and drop partitions too, so the totals are exact only if all partitions were read.
    Optional<BasicStatistics> statistics =
        isPartial ? tableStatistics().filter(unused -> writes.isEmpty()) : updates.statistics();
    PartitionLocation unpartitioned = locationOfTable();
    if (unpartitioned != null) {
      all.add(
          new PartitionUpdate(null, List.of(), null, unpartitioned, null, Ordering.Survivors.NONE));
    }
    return new FormatPlan(
        entry(plan, root),
        PartitionWatermarks.NONE,
        new FormatPlan.Totals(
            statistics, writes.counts(), updates.rows(statistics), null, List.of()),
        writes,
        List.of(),
        updates.obsolete(locations),
        updates.undo(locations));
  }

  private PartitionUpdate updateOf(PartitionChange change) {
    CatalogPartition stored = partitions.matched().get(change.canonicalValues());
    return updateOf(change, stored, locationOf(stored));
  }

  private PartitionUpdate updateOf(
      PartitionChange change,
      @Nullable CatalogPartition stored,
      @Nullable PartitionLocation before) {
    List<String> values =
        stored != null
            ? stored.values()
            : change.exported() == null ? List.of() : change.exported().values();
    return new PartitionUpdate(
        stored,
        values,
        change.addsFiles() ? change.exported() : null,
        before,
        apply(change, before),
        change.ordering().survivors());
  }

  private @Nullable PartitionLocation apply(
      PartitionChange change, @Nullable PartitionLocation before) {
    if (change.ordering().isSuperseded()) {
      return before;
    }
    if (change.exported() != null) {
      return locations.locate(change.exported(), before, change.ordering());
    }
    return change.removesPartition()
        ? null
        : locations.keepNewerAppends(requireNonNull(before), change.ordering());
  }

  private PartitionUpdate updateOfUnmatched(TablePlan plan, CatalogPartition stored) {
    PartitionLocation before = locationOf(stored);
    Ordering ordering = current.ordering(request, watermarksOf(before));
    if (!request.isOverwrite()) {
      Optional<List<String>> values = plan.export().canonical(stored.values());
      boolean isReplaced =
          request.mode().replaces()
              && !ordering.isSuperseded()
              && plan.partitions().stream()
                  .anyMatch(change -> values.equals(Optional.of(change.canonicalValues())));
      if (!isReplaced) {
        return unchanged(stored);
      }
    } else if (plan.isLate() && ordering.survivors() != Ordering.Survivors.NONE) {
      throw ErrorCode.SCHEMA_CONFLICT.reject(
          "a newer export's partition %s does not fit the partition keys %s. Publish with reset to"
              + " discard it.",
          stored.values(), plan.export().keys().fields());
    }
    return new PartitionUpdate(
        stored, stored.values(), null, before, null, Ordering.Survivors.NONE);
  }

  private static PartitionUpdate unchanged(CatalogPartition stored) {
    PartitionLocation same =
        new PartitionLocation(
            stored.storage().location(), Optional.empty(), PartitionWatermarks.NONE);
    return new PartitionUpdate(stored, stored.values(), null, same, same, Ordering.Survivors.ALL);
  }

  /**
   * Null for a partition in another format: a conversion left it behind, so its rows are ignored.
   */
  private @Nullable PartitionLocation locationOf(@Nullable CatalogPartition partition) {
    return partition == null
            || partition.storage().format().isSymlink() != locations.storageFormat().isSymlink()
        ? null
        : PartitionLocation.of(partition.storage().location(), partition.parameters());
  }

  /** Null unless the table exists, is unpartitioned and has this format. */
  private @Nullable PartitionLocation locationOfTable() {
    TableDefinition table = current.definition();
    return !current.exists() || !table.keys().isEmpty() || !current.state().format().equals(format)
        ? null
        : current.isOurs()
            ? PartitionLocation.of(table, current.state())
            : new PartitionLocation(
                table.storage().location(), Optional.empty(), PartitionWatermarks.NONE);
  }

  private static PartitionWatermarks watermarksOf(@Nullable PartitionLocation location) {
    return location == null ? PartitionWatermarks.NONE : location.watermarks();
  }

  /** Another tool's statistics may be estimates. */
  private Optional<BasicStatistics> tableStatistics() {
    return BasicStatistics.in(current.definition().parameters()).filter(unused -> current.isOurs());
  }

  private FormatPlan.GlueEntry entry(TablePlan plan, String location) {
    return new FormatPlan.GlueEntry(
        locations.storageFormat(),
        location,
        CatalogColumn.of(plan.columns().table()),
        Map.of(),
        List.of(),
        Map.of());
  }

  @Override
  public List<S3Uri> currentFolders() {
    Stream<@Nullable PartitionLocation> all =
        current.definition().keys().isEmpty()
            ? Stream.of(locationOfTable())
            : reader.readAll(false).stream().map(this::locationOf);
    Map<S3Uri, FileLedger.Entry> newest = new ConcurrentSkipListMap<>();
    Comparator<FileLedger.Entry> byAge = comparing(FileLedger.Entry::version, ExportVersion.ORDER);
    BiConsumer<String, FileLedger.Entry> add =
        (file, entry) ->
            S3Uri.parse(file)
                .ifPresent(uri -> newest.merge(uri.parent(), entry, BinaryOperator.maxBy(byAge)));
    List<PartitionLocation> known = all.filter(Objects::nonNull).toList();
    context.executor().forEach(known, location -> locations.filesOf(location).files().forEach(add));
    return newest.entrySet().stream()
        .sorted(Map.Entry.comparingByValue(byAge))
        .map(Map.Entry::getKey)
        .toList();
  }

  @Override
  public List<S3Uri> unreferenced(FormatPlan failed, @Nullable CatalogTable now) {
    Set<String> referenced = new HashSet<>();
    if (now != null) {
      referenced.add(now.definition().storage().location());

      List<List<String>> written =
          failed.partitions().puts().stream()
              .map(put -> put.partition().values())
              .filter(values -> values.size() == now.definition().keys().size())
              .toList();
      for (CatalogPartition partition :
          context.partitionsOf(request.name(), now.definition()).readByValues(written)) {
        referenced.add(partition.storage().location());
      }
    }
    return failed.allUploads().stream()
        .filter(uri -> !referenced.contains(uri.parent().toString()))
        .toList();
  }
}
