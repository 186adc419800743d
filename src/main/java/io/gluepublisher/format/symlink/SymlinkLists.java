package io.gluepublisher.format.symlink;

import io.gluepublisher.aws.s3.S3Storage;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.format.ExpectedFiles;
import io.gluepublisher.format.FormatContext;
import io.gluepublisher.format.PartitionState;
import io.gluepublisher.format.PartitionStore;
import io.gluepublisher.scan.TableScan;
import io.gluepublisher.schema.TableFormat;
import io.gluepublisher.schema.rules.Rule;
import io.gluepublisher.source.export.ExportVersion;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.plan.CurrentTable;
import io.gluepublisher.table.plan.ExportPartition;
import io.gluepublisher.table.plan.ExportPlan;
import io.gluepublisher.table.plan.TableChange;
import io.gluepublisher.table.state.FileLedger;
import io.gluepublisher.table.state.Ordering;
import io.gluepublisher.table.state.PartitionWatermarks;
import io.gluepublisher.table.state.TableOrder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Points each partition at a list of exactly its files. */
public final class SymlinkLists implements PartitionStore {
  private final FormatContext context;
  private final S3Storage storage;
  private final S3Uri root;
  private final int currentEpoch;
  private final String attempt = UUID.randomUUID().toString().substring(0, 8);
  private volatile boolean listsOthersFiles;

  public SymlinkLists(FormatContext context, CurrentTable table) {
    this.currentEpoch = table.order().epoch();
    this.context = context;
    this.storage = context.storage();
    this.root = context.requireFolders(TableFormat.SYMLINK).tableFolder();
  }

  @Override
  public S3Uri tableLocation(TableScan scan) {
    return root;
  }

  @Override
  public PartitionState locate(
      ExportPlan plan,
      @Nullable ExportPartition partition,
      @Nullable PartitionState before,
      Ordering ordering) {
    TableRequest request = plan.request();
    TableOrder order = plan.current().order();
    FileLedger surviving =
        before == null
            ? FileLedger.EMPTY
            : ordering.surviving(() -> require(before, order.epoch()));
    Map<String, FileLedger.Entry> own =
        partition == null ? Map.of() : partition.ledgerEntries(request.export());
    ExportVersion version = request.export().order().watermark();
    for (String file : own.keySet()) {
      FileLedger.Entry known = surviving.files().get(file);
      if (known != null && !Objects.equals(known.version(), version)) {
        listsOthersFiles = true;
      }
    }
    FileLedger ledger = surviving.plus(own);
    warnOfSpectrum(ledger, request.name());
    ListFolder.StoredLedger stored = new ListFolder.StoredLedger(order.epoch(), ledger);
    // A run that failed may have deleted a list just before its partition write took effect.
    boolean verifies =
        request.settings().force()
            || request.settings().reset()
            || request.isStreamed()
            || order.isUnfinished(request.export());
    boolean stays =
        before != null
            && before.statistics().stream().allMatch(ledger.statistics()::equals)
            && folderOf(before).isFor(stored)
            && (!verifies || folderOf(before).isIntact(ledger, storage));
    return before != null && stays
        ? new PartitionState(
            before.location(), Optional.of(ledger.statistics()), ordering.watermarks())
        : ListFolder.create(root, attempt, stored, ordering.watermarks());
  }

  private void warnOfSpectrum(FileLedger ledger, TableName table) {
    List<S3Uri> parents = foldersOf(ledger);
    if (parents.stream().anyMatch(folder -> !folder.bucket().equals(root.bucket()))) {
      context.findings().add(Rule.SYMLINK_OTHER_BUCKET, table);
    }
    if (parents.size() != 1) {
      Rule rule = parents.isEmpty() ? Rule.EMPTY_SYMLINK_LIST : Rule.SYMLINK_SEVERAL_FOLDERS;
      context.findings().add(rule, table);
    }
  }

  @Override
  public PartitionState emptied(PartitionState before, int epoch) {
    ListFolder.StoredLedger empty = new ListFolder.StoredLedger(epoch, FileLedger.EMPTY);
    return ListFolder.create(root, attempt, empty, PartitionWatermarks.NONE);
  }

  @Override
  public PartitionState without(PartitionState before, Set<ExportVersion> appends, int epoch) {
    FileLedger all = require(before, epoch);
    FileLedger left = all.without(appends);
    PartitionWatermarks old = before.watermarks();
    PartitionWatermarks after =
        new PartitionWatermarks(
            old.epoch(), old.replaced(), left.newestAfter(old.replaced()), null);
    return left.equals(all)
        ? before
        : ListFolder.create(root, attempt, new ListFolder.StoredLedger(epoch, left), after);
  }

  @Override
  public List<ExpectedFiles> expectedFiles(
      List<PartitionState> partitions, @Nullable Instant storedBy) {
    return context.executor().map(partitions, each -> expected(each, 0, all -> all, storedBy));
  }

  @Override
  public List<ExpectedFiles> returningFiles(
      List<Restored> partitions, TableChange change, Set<ExportVersion> removedAppends) {
    return context.executor().map(partitions, each -> returning(each, change, removedAppends));
  }

  private ExpectedFiles returning(
      Restored partition, TableChange change, Set<ExportVersion> removed) {
    int epoch = change.state().order().epoch();
    Map<String, FileLedger.Entry> shown =
        Optional.ofNullable(partition.current())
            .flatMap(current -> folderOf(current).read(storage, epoch))
            .orElse(FileLedger.EMPTY)
            .files();
    BiPredicate<String, FileLedger.Entry> isShown =
        (file, entry) -> shown.containsKey(file) && shown.get(file).size().equals(entry.size());
    UnaryOperator<FileLedger> returning = all -> all.without(removed).without(isShown);
    return expected(partition.earlier(), epoch, returning, change.filesStoredBy());
  }

  private ExpectedFiles expected(
      PartitionState partition,
      int epoch,
      UnaryOperator<FileLedger> part,
      @Nullable Instant storedBy) {
    ListFolder folder = folderOf(partition);
    FileLedger ledger = folder.read(storage, epoch).orElse(null);
    if (ledger == null || !folder.lists(ledger, storage)) {
      return new ExpectedFiles.Unknown(folder.list().toString());
    }
    List<ExpectedFiles.File> files = new ArrayList<>();
    for (Map.Entry<String, FileLedger.Entry> file : part.apply(ledger).files().entrySet()) {
      FileLedger.Size size = file.getValue().size();
      Predicate<StoredObject> isSame =
          object ->
              size.checksum() == 0
                  ? object.size() == size.bytes() && !object.isStoredAfter(storedBy)
                  : FileLedger.Size.of(size.rows(), object).equals(size);
      S3Uri.parse(file.getKey()).ifPresent(uri -> files.add(new ExpectedFiles.File(uri, isSame)));
    }
    return new ExpectedFiles.Listed(files);
  }

  @Override
  public FileLedger filesOf(PartitionState partition) {
    Optional<FileLedger> ledger = folderOf(partition).read(storage, currentEpoch);
    if (ledger.isEmpty()) {
      // One partition's lost ledger does not stop the export of another.
      String which = "the folders of this partition, whose record of files is gone";
      context.findings().add(Rule.NOT_IN_ADDITIONAL_LOCATIONS, partition.location(), which);
    }
    return ledger.orElse(FileLedger.EMPTY);
  }

  /** Only folders under the table's own count. */
  @Override
  public Stream<S3Uri> objectsOf(PartitionState partition) {
    return Stream.of(partition.location(), partition.watermarks().previousList())
        .filter(Objects::nonNull)
        .map(this::folderOf)
        .filter(each -> root.contains(each.folder()) && !root.equals(each.folder()))
        .flatMap(each -> Stream.of(each.list(), each.ledger()));
  }

  @Override
  public boolean listsOnlyOwnFiles() {
    return !listsOthersFiles;
  }

  private FileLedger require(PartitionState partition, int epoch) {
    ListFolder folder = folderOf(partition);
    return folder
        .read(storage, epoch)
        .orElseThrow(
            () ->
                ErrorCode.FILE_MISSING.reject(
                    "%s, the table's record of its files, is gone. Restore it, or publish an overwrite with reset.",
                    folder.ledger()));
  }

  private ListFolder folderOf(PartitionState partition) {
    return folderOf(partition.location());
  }

  private ListFolder folderOf(String location) {
    return new ListFolder(S3Uri.parse(location).orElse(root).asFolder());
  }

  @Override
  public List<S3Uri> foldersOf(PartitionState partition) {
    return foldersOf(filesOf(partition));
  }

  private static List<S3Uri> foldersOf(FileLedger ledger) {
    return ledger.files().keySet().stream()
        .flatMap(uri -> S3Uri.parse(uri).stream())
        .map(S3Uri::parent)
        .distinct()
        .toList();
  }
}
