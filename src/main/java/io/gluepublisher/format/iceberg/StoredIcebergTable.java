package io.gluepublisher.format.iceberg;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.gluepublisher.catalog.BasicStatistics;
import io.gluepublisher.catalog.TableDefinition;
import io.gluepublisher.context.PublishContext;
import io.gluepublisher.format.ExpectedFiles;
import io.gluepublisher.format.FileVerifier;
import io.gluepublisher.format.FolderListings;
import io.gluepublisher.format.PrunePlan;
import io.gluepublisher.format.RestorePlan;
import io.gluepublisher.format.RestoreRequest;
import io.gluepublisher.format.StoredTable;
import io.gluepublisher.format.Verification;
import io.gluepublisher.parquet.Footer;
import io.gluepublisher.parquet.FooterParts;
import io.gluepublisher.parquet.FooterReader;
import io.gluepublisher.parquet.NotParquetException;
import io.gluepublisher.plan.PartitionWrites;
import io.gluepublisher.report.PartitionCounts;
import io.gluepublisher.schema.PartitionValues;
import io.gluepublisher.schema.Type;
import io.gluepublisher.state.PartitionWatermarks;
import io.gluepublisher.state.PreviousRows;
import io.gluepublisher.state.PublishedTable;
import io.gluepublisher.state.StateCodec;
import io.gluepublisher.storage.MetadataFolders;
import io.gluepublisher.storage.S3Uri;
import io.gluepublisher.storage.StoredObject;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** A published Iceberg table. */
final class StoredIcebergTable implements StoredTable {
  private final PublishContext context;
  private final PublishedTable published;
  private final TableDefinition current;
  private final MetadataFolders folders;
  private final StagedFileIo files;
  private final TableMetadata base;

  /**
   * By manifest and path; only for the few manifests that name a file stored just before its
   * publish.
   */
  private final Map<String, Map<String, DataFile>> withMetrics = new ConcurrentHashMap<>();

  private StoredIcebergTable(
      PublishContext context, PublishedTable table, MetadataFolders folders) {
    this.context = context;
    this.published = table;
    this.current = table.definition();
    this.folders = folders;
    this.files = new StagedFileIo(context.storage());
    this.base = MetadataFile.read(table.definition(), files);
  }

  static StoredTable open(PublishContext context, PublishedTable table, MetadataFolders folders) {
    return new StoredIcebergTable(context, table, folders);
  }

  @Override
  public Verification verify(FolderListings listings) {
    return IcebergErrors.mapped(
        () -> {
          Map<List<String>, ExpectedFiles> partitions =
              expectedFiles(
                  reader(base).allFiles(), base, base.currentSnapshot(), published.filesStoredBy());
          List<Type.Struct> columns =
              Stream.concat(
                      Stream.of(base.currentSchemaId()),
                      base.snapshots().stream().map(Snapshot::schemaId))
                  .filter(Objects::nonNull)
                  .distinct()
                  .map(base.schemasById()::get)
                  .filter(Objects::nonNull)
                  .map(schema -> CurrentSchema.struct(schema.asStruct()))
                  .toList();
          return new Verification(
              new FileVerifier(context, listings).check(partitions),
              partitions.size(),
              reader(base).statistics().map(BasicStatistics::rows).orElse(null),
              columns);
        });
  }

  /** An engine can add a file that is not in S3, of which no listing tells. */
  private Map<List<String>, ExpectedFiles> expectedFiles(
      List<DataFile> entries,
      TableMetadata table,
      @Nullable Snapshot snapshot,
      @Nullable Instant publishedAt) {
    FileTimes times = new FileTimes(table, publishedAt);
    SnapshotReader reader = reader(table);
    Map<List<String>, List<ExpectedFiles.File>> files = new LinkedHashMap<>();
    for (DataFile entry : entries) {
      // S3's times have whole seconds, so near the publish only the footer can tell.
      Predicate<StoredObject> isSame =
          object ->
              object.size() == entry.fileSizeInBytes()
                  && (reader.isWrittenByEngine(entry)
                      || (!times.isStoredAgain(entry, object)
                          && (publishedAt == null
                              || !object.isStoredAfter(publishedAt.minusSeconds(2))
                              || hasSameFooter(entry, object, table, snapshot))));
      S3Uri.parse(entry.location())
          .ifPresent(
              uri ->
                  files
                      .computeIfAbsent(valuesOf(entry, table), unused -> new ArrayList<>())
                      .add(new ExpectedFiles.File(uri, isSame)));
    }
    Map<List<String>, ExpectedFiles> expected = new LinkedHashMap<>();
    files.forEach((values, own) -> expected.put(values, new ExpectedFiles.Listed(own)));
    return expected;
  }

  @Override
  public PrunePlan withoutMissingFiles(FolderListings listings) {
    List<DataFile> live = IcebergErrors.mapped(() -> reader(base).allFiles());
    FolderListings.Found found =
        listings.list(
            context,
            live.stream()
                .flatMap(file -> S3Uri.parse(file.location()).stream())
                .map(S3Uri::parent));
    List<DataFile> lost =
        live.stream()
            .filter(
                file ->
                    S3Uri.parse(file.location())
                        .filter(uri -> found.get(uri).isEmpty())
                        .isPresent())
            .toList();
    if (lost.isEmpty() || !found.provesLoss()) {
      return new PrunePlan.Keep();
    }
    return lost.size() == live.size()
        ? new PrunePlan.Drop()
        : new PrunePlan.Change(IcebergErrors.mapped(() -> stageWithout(lost)));
  }

  /** The ledger stays, so that exports keep their order in a partition that has gone. */
  private RestorePlan stageWithout(List<DataFile> lost) {
    StagedTableOperations table = new StagedTableOperations(base, files, folders.tableFolder());
    SnapshotWriter.commit(
        table, List.of(), lost, Map.of(StateCodec.PREFIX + "prune", "missing files"));
    List<String> obsolete = new ArrayList<>(SnapshotExpiration.expire(table));
    MetadataFile file = MetadataFile.reserve(table, files);
    obsolete.addAll(SnapshotExpiration.superseded(base, table.current()));
    return new RestorePlan(
        current.withParameters(all -> all.putAll(file.pointers(base))),
        PartitionWatermarks.NONE,
        reader(table.current()).statistics(),
        PartitionWrites.NONE,
        changedPartitions(table.current()),
        new RestorePlan.Metadata(
            file::uploads, folders.metadataAmong(obsolete), List.of(), Set.of()));
  }

  /** As a folder would spell them. */
  private static List<String> valuesOf(DataFile file, TableMetadata table) {
    List<@Nullable Object> values = DataFileConverter.partitionOf(file);
    List<Types.NestedField> fields = table.spec(file.specId()).partitionType().fields();
    return IntStream.range(0, values.size())
        .mapToObj(
            at -> {
              Object value = values.get(at);
              String text =
                  value == null
                      ? PartitionValues.NULL
                      : Transforms.identity().toHumanString(fields.get(at).type(), value);
              return value != null && fields.get(at).type() instanceof Types.TimestampType
                  ? text.replace('T', ' ')
                  : text;
            })
        .toList();
  }

  @Override
  public RestorePlan restore(RestoreRequest request) {
    return IcebergErrors.mapped(() -> stage(request));
  }

  private RestorePlan stage(RestoreRequest request) {
    SnapshotRestore restore = new SnapshotRestore(context, files, base, folders, request);
    StagedTableOperations table = restore.table();
    Optional.ofNullable(request.rows().snapshot()).ifPresent(restore::restore);
    Set<String> replaced = new TreeSet<>(LedgerSegments.of(base));
    replaced.addAll(LedgerSegments.of(table.current()));

    LedgerSegments segments =
        new LedgerSegments(
            table.current(),
            files,
            context.executor(),
            folders,
            request.restored().state().history().epoch());
    IcebergLedger earlier = segments.read();
    List<IcebergLedger.Partition> removals = earlier.removing(request.removedAppends());
    Set<String> appended = new HashSet<>(earlier.dataFiles());
    appended.removeAll(earlier.plus(removals).dataFiles());
    restore.remove(appended);
    restore.removeColumns(request.removedColumns());
    Snapshot before =
        Optional.ofNullable(request.rows().snapshot())
            .map(PreviousRows.Snapshot::before)
            .map(table.current()::snapshot)
            .orElse(null);
    RestoreRequest.requireNone(
        new FileVerifier(context, new FolderListings())
            .check(
                expectedFiles(
                    restore.returning(),
                    table.current(),
                    before,
                    request.restored().filesStoredBy())));
    restore.commit(request.manifest());
    boolean purges =
        !new ColumnPurge(table, request.exclusions(), context.executor()).apply().isEmpty();
    segments.add(removals, false, table);
    StoredIndex.removeFrom(table);
    List<String> obsolete = new ArrayList<>(SnapshotExpiration.expire(table));
    obsolete.addAll(StoredIndex.superseded(base, table.current(), folders));
    if (purges) {
      context
          .storage()
          .list(folders.footersFolder())
          .forEach(segment -> obsolete.add(segment.uri().toString()));
    }
    MetadataFile file = MetadataFile.reserve(table, files);
    obsolete.addAll(SnapshotExpiration.superseded(base, table.current()));
    List<String> ledger = LedgerSegments.of(table.current());
    ledger.forEach(replaced::remove);
    TableDefinition definition = request.restored().definition();
    return new RestorePlan(
        definition
            .withStorage(
                definition
                    .storage()
                    .withLocation(table.current().location())
                    .withColumns(CurrentSchema.inGlueForm(table.current().schema(), definition)))
            .withParameters(all -> all.putAll(file.pointers(base))),
        PartitionWatermarks.NONE,
        reader(table.current()).statistics(),
        PartitionWrites.NONE,
        changedPartitions(table.current()),
        new RestorePlan.Metadata(
            file::uploads,
            folders.metadataAmong(obsolete),
            folders.metadataAmong(replaced),
            Set.copyOf(folders.metadataAmong(ledger))));
  }

  private PartitionCounts changedPartitions(TableMetadata after) {
    Map<List<String>, Set<String>> was = partitionsOf(base);
    Map<List<String>, Set<String>> now = partitionsOf(after);
    int kept = (int) now.keySet().stream().filter(was::containsKey).count();
    int same = (int) now.entrySet().stream().filter(was.entrySet()::contains).count();
    return new PartitionCounts(now.size() - kept, kept - same, was.size() - kept);
  }

  private Map<List<String>, Set<String>> partitionsOf(TableMetadata table) {
    return table.spec().isUnpartitioned()
        ? Map.of()
        : reader(table).allFiles().stream()
            .collect(
                groupingBy(
                    file -> valuesOf(file, table),
                    Collectors.mapping(DataFile::location, toSet())));
  }

  private boolean hasSameFooter(
      DataFile file, StoredObject object, TableMetadata table, @Nullable Snapshot snapshot) {
    PartitionSpec spec = table.spec(file.specId());
    DataFileConverter converter =
        new DataFileConverter(
            table.schema(),
            spec,
            spec.fields().stream()
                .map(field -> table.schema().findColumnName(field.sourceId()))
                .toList());
    try {
      Footer footer = new FooterReader(context.storage()).read(object, FooterParts.STATISTICS);
      DataFile found =
          converter
              .entriesOf(
                  List.of(new io.gluepublisher.scan.DataFile(object, footer)),
                  DataFileConverter.partitionOf(file))
              .get(0);
      DataFile entry =
          withMetrics
              .computeIfAbsent(
                  file.manifestLocation(), manifest -> entriesIn(manifest, table, snapshot))
              .get(file.location());
      return entry == null || converter.mayBeSameFile(entry, found);
    } catch (NotParquetException e) {
      return false;
    }
  }

  private Map<String, DataFile> entriesIn(
      String location, TableMetadata table, @Nullable Snapshot snapshot) {
    Map<String, DataFile> entries = new HashMap<>();
    Stream.ofNullable(snapshot)
        .flatMap(each -> each.dataManifests(files).stream())
        .filter(manifest -> manifest.path().equals(location))
        .forEach(
            manifest ->
                reader(table)
                    .forEachWithMetrics(manifest, entry -> entries.put(entry.location(), entry)));
    return entries;
  }

  private SnapshotReader reader(TableMetadata table) {
    return new SnapshotReader(table, files, context.executor());
  }
}
