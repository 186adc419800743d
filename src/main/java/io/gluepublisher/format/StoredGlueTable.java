package io.gluepublisher.format;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.gluepublisher.catalog.BasicStatistics;
import io.gluepublisher.catalog.CatalogColumn;
import io.gluepublisher.catalog.CatalogPartition;
import io.gluepublisher.catalog.CatalogStorage;
import io.gluepublisher.catalog.TableDefinition;
import io.gluepublisher.catalog.UnmanagedFields;
import io.gluepublisher.context.PublishContext;
import io.gluepublisher.export.ExportVersion;
import io.gluepublisher.plan.PartitionWrites;
import io.gluepublisher.plan.TableParameters;
import io.gluepublisher.report.RowCounts;
import io.gluepublisher.schema.SchemaDiff;
import io.gluepublisher.state.PartitionWatermarks;
import io.gluepublisher.state.PreviousRows;
import io.gluepublisher.state.PublishedTable;
import io.gluepublisher.storage.S3Uri;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A published table with any partitions in Glue. */
public record StoredGlueTable(
    PublishContext context, PublishedTable table, StoredLocations locations)
    implements StoredTable {
  /** The values under which an unpartitioned table stands for its one partition. */
  private static final List<String> WHOLE_TABLE = List.of();

  @Override
  public Verification verify(FolderListings listings) {
    Map<List<String>, PartitionLocation> all = locationsOf(table, readPartitions(false));
    List<FileProblem> problems = new ArrayList<>(problemsOf(all, listings));
    // People add and drop partitions too.
    Long rows = table.rows();
    Long counted = RowCounts.sum(all.values().stream().map(PartitionLocation::rows));
    boolean hasOthers = all.values().stream().anyMatch(partition -> !hadFiles(partition));
    if (rows != null
        && !table.isUnfinished()
        && problems.isEmpty()
        && (counted == null ? hasOthers : !counted.equals(rows))) {
      problems.add(
          new FileProblem(
              FileProblem.Kind.REWRITTEN,
              List.of(),
              "the partitions in Glue are not the published ones"));
    }
    return Verification.of(table, problems, all.size());
  }

  private List<FileProblem> problemsOf(
      Map<List<String>, PartitionLocation> partitions, FolderListings listings) {
    return new FileVerifier(context, listings).check(locations.expectedFiles(partitions, listings));
  }

  @Override
  public PrunePlan withoutMissingFiles(FolderListings listings) {
    Map<List<String>, CatalogPartition> stored = readPartitions(false);
    Map<List<String>, PartitionLocation> left = locationsOf(table, stored);
    List<FileProblem> losses =
        problemsOf(left, listings).stream()
            .filter(problem -> problem.kind() == FileProblem.Kind.MISSING)
            .toList();
    Map<List<String>, PartitionLocation> lost = new LinkedHashMap<>();
    for (FileProblem loss : losses) {
      if (loss.isTotal() && hadFiles(requireNonNull(left.get(loss.values())))) {
        lost.put(loss.values(), left.remove(loss.values()));
      }
    }
    if (lost.isEmpty()) {
      return new PrunePlan.Keep();
    }
    if (lost.containsKey(WHOLE_TABLE) || lost.size() == stored.size()) {
      return new PrunePlan.Drop();
    }
    boolean isRestIntact =
        lost.size() == losses.size() && lost.size() + left.size() == stored.size();
    PartitionWrites writes = new PartitionWrites(List.of(), List.of(), List.copyOf(lost.keySet()));
    return new PrunePlan.Change(
        new RestorePlan(
            table.definition(),
            table.state().watermarks(),
            isRestIntact ? PartitionUpdates.total(left.values()) : Optional.empty(),
            writes,
            writes.counts(),
            new RestorePlan.Metadata(
                parameters -> List.of(),
                objectsOf(lost.values().stream()).toList(),
                List.of(),
                Set.of())));
  }

  /** A partition that someone has added by hand may be waiting for its first file. */
  private static boolean hadFiles(PartitionLocation partition) {
    return partition.files() != null
        || partition.statistics().isPresent()
        || !partition.watermarks().isBlank();
  }

  private Map<List<String>, CatalogPartition> readPartitions(boolean withColumns) {
    Map<List<String>, CatalogPartition> all = new LinkedHashMap<>();
    if (!table.definition().keys().isEmpty()) {
      context
          .partitionsOf(table.name(), table.definition())
          .readAll(withColumns)
          .forEach(partition -> all.put(partition.values(), partition));
    }
    return all;
  }

  /** Where the table points now, as far as that is in the layout and format of {@code shape}. */
  private Map<List<String>, PartitionLocation> locationsOf(
      PublishedTable shape, Map<List<String>, CatalogPartition> partitions) {
    Map<List<String>, PartitionLocation> all = new LinkedHashMap<>();
    if (!table.definition().hasKeys(shape.definition().keys())) {
      return all;
    }
    if (table.definition().keys().isEmpty()
        && table.state().format().equals(shape.state().format())) {
      all.put(WHOLE_TABLE, PartitionLocation.of(table.definition(), table.state()));
    }
    boolean isSymlink = shape.definition().storage().format().isSymlink();
    partitions.values().stream()
        .filter(partition -> partition.storage().format().isSymlink() == isSymlink)
        .forEach(
            partition ->
                all.put(
                    partition.values(),
                    PartitionLocation.of(partition.storage().location(), partition.parameters())));
    return all;
  }

  @Override
  public RestorePlan restore(RestoreRequest request) {
    TableDefinition definition = request.restored().definition();
    Map<List<String>, CatalogPartition> stored = readPartitions(true);
    Map<List<String>, PartitionLocation> current = locationsOf(request.restored(), stored);
    Map<List<String>, PreviousRows.Partition> previous = new LinkedHashMap<>();
    request.rows().partitions().forEach(partition -> previous.put(partition.values(), partition));
    Map<List<String>, PartitionLocation> earlier = earlierLocations(request, current);

    if (request.verifies()) {
      List<StoredLocations.Restored> changed = new ArrayList<>();
      earlier.forEach(
          (values, location) -> {
            PreviousRows.Append append =
                previous.containsKey(values) ? previous.get(values).append() : null;
            if (append != null || !showsSameFiles(location, current.get(values))) {
              changed.add(new StoredLocations.Restored(location, current.get(values), append));
            }
          });
      locations.requireIntact(changed, request);
    }

    Map<List<String>, PartitionLocation> after = withoutAppends(earlier, request);
    PartitionLocation whole = after.get(WHOLE_TABLE);
    PartitionWrites writes = writes(definition, stored, after, previous);
    Set<S3Uri> inUse = objectsOf(after.values().stream()).collect(toSet());
    List<S3Uri> replaced =
        objectsOf(Stream.concat(current.values().stream(), earlier.values().stream()))
            .filter(object -> !inUse.contains(object))
            .distinct()
            .toList();
    return new RestorePlan(
        whole == null
            ? definition
            : definition.withStorage(definition.storage().withLocation(whole.location())),
        whole == null ? PartitionWatermarks.NONE : whole.watermarks(),
        PartitionUpdates.total(after.values()),
        writes,
        writes.counts(),
        new RestorePlan.Metadata(
            parameters -> whole == null ? List.of() : whole.uploads(), List.of(), replaced, inUse));
  }

  private static Map<List<String>, PartitionLocation> earlierLocations(
      RestoreRequest request, Map<List<String>, PartitionLocation> current) {
    PublishedTable restored = request.restored();
    if (restored.definition().keys().isEmpty()) {
      return Map.of(WHOLE_TABLE, PartitionLocation.of(restored.definition(), restored.state()));
    }
    Map<List<String>, PartitionLocation> earlier =
        new LinkedHashMap<>(request.rows().areAll() ? Map.of() : current);
    for (PreviousRows.Partition partition : request.rows().partitions()) {
      earlier.compute(
          partition.values(),
          (values, now) ->
              partition.location() == null
                  ? null
                  : PartitionLocation.of(partition.location(), partition.parameters()));
    }
    return earlier;
  }

  /** Without a digest, only the same export's watermarks show that nothing was written in place. */
  private static boolean showsSameFiles(
      PartitionLocation earlier, @Nullable PartitionLocation current) {
    return earlier.equals(current)
        || (current != null
            && earlier.files() != null
            && earlier.files().equals(current.files())
            && earlier.location().equals(current.location()));
  }

  private Map<List<String>, PartitionLocation> withoutAppends(
      Map<List<String>, PartitionLocation> partitions, RestoreRequest request) {
    Map<List<String>, PartitionLocation> after = new ConcurrentHashMap<>(partitions);
    List<List<String>> appendedTo =
        partitions.entrySet().stream()
            .filter(
                partition ->
                    request.removedAppends().stream()
                        .anyMatch(
                            append ->
                                ExportVersion.ORDER.compare(
                                        append, partition.getValue().watermarks().appended())
                                    <= 0))
            .map(Map.Entry::getKey)
            .toList();
    context
        .executor()
        .forEach(
            appendedTo,
            values -> {
              PartitionLocation left =
                  locations.without(requireNonNull(partitions.get(values)), request);
              if (!values.equals(WHOLE_TABLE)
                  && left.statistics().equals(Optional.of(BasicStatistics.ZERO))) {
                after.remove(values);
              } else {
                after.put(values, left);
              }
            });
    return after;
  }

  private PartitionWrites writes(
      TableDefinition definition,
      Map<List<String>, CatalogPartition> stored,
      Map<List<String>, PartitionLocation> after,
      Map<List<String>, PreviousRows.Partition> previous) {
    boolean hasSameKeys = table.definition().hasKeys(definition.keys());
    List<CatalogColumn> columns =
        definition.storage().columns().stream().map(CatalogColumn::withoutAnnotations).toList();
    String codec = definition.parameters().getOrDefault(TableParameters.COMPRESSION, "none");
    Map<List<CatalogColumn>, Boolean> fits = new HashMap<>();
    PartitionWrites writes =
        new PartitionWrites(
            new ArrayList<>(),
            new ArrayList<>(),
            stored.keySet().stream()
                .filter(values -> !hasSameKeys || !after.containsKey(values))
                .toList());
    after.forEach(
        (values, location) -> {
          if (values.equals(WHOLE_TABLE)) {
            return;
          }
          CatalogPartition now = hasSameKeys ? stored.get(values) : null;
          Map<String, String> parameters =
              location.parameters(
                  now != null
                      ? now.parameters()
                      : requireNonNull(previous.get(values)).parameters());
          CatalogStorage storage =
              TableParameters.storage(
                  now == null ? CatalogStorage.NONE : now.storage(),
                  columns,
                  location.location(),
                  definition.storage().format(),
                  codec);
          PartitionWrites.Put put =
              new PartitionWrites.Put(
                  new CatalogPartition(
                      values,
                      storage,
                      parameters,
                      now == null ? UnmanagedFields.NONE : now.unmanaged()),
                  location.uploads());
          if (now == null) {
            writes.creates().add(put);
          } else if (!location.equals(
                  PartitionLocation.of(now.storage().location(), now.parameters()))
              || (previous.containsKey(values)
                  ? !now.storage().columns().equals(columns)
                  : !fits.computeIfAbsent(
                      now.storage().columns(),
                      own ->
                          SchemaDiff.isAdditive(
                              CatalogColumn.toStruct(own), CatalogColumn.toStruct(columns))))) {
            writes.updates().add(put);
          }
        });
    return writes;
  }

  private Stream<S3Uri> objectsOf(Stream<PartitionLocation> partitions) {
    return partitions.flatMap(partition -> locations.objectsOf(partition.location()).stream());
  }
}
