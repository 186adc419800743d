package io.gluepublisher.format.symlink;

import static java.util.stream.Collectors.toSet;

import io.gluepublisher.aws.s3.S3Storage;
import io.gluepublisher.catalog.StorageFormat;
import io.gluepublisher.context.TableRequest;
import io.gluepublisher.format.LocationStrategy;
import io.gluepublisher.format.PartitionLocation;
import io.gluepublisher.plan.ExportPartition;
import io.gluepublisher.rules.Findings;
import io.gluepublisher.rules.Rule;
import io.gluepublisher.scan.TableScan;
import io.gluepublisher.state.ExportHistory;
import io.gluepublisher.state.FileLedger;
import io.gluepublisher.state.Ordering;
import io.gluepublisher.state.PartitionWatermarks;
import io.gluepublisher.storage.S3Uri;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Points each partition at a list of the export's files and of those that survive it. */
final class SymlinkLists implements LocationStrategy {
  private final TableRequest request;
  private final ListFolders folders;

  /** A run that failed may have deleted a list just before its partition write took effect. */
  private final boolean verifiesLists;

  private final Findings findings;
  private final S3Uri root;
  private volatile boolean listsOthersFiles;

  SymlinkLists(S3Storage storage, TableRequest request, ExportHistory history, Findings findings) {
    this.request = request;
    this.root = request.metadataFolder();
    this.folders = new ListFolders(storage, root, history.epoch());
    this.verifiesLists =
        request.settings().force()
            || request.settings().reset()
            || history.isUnfinished(request.export());
    this.findings = findings;
  }

  @Override
  public StorageFormat storageFormat() {
    return StorageFormat.SYMLINK;
  }

  @Override
  public S3Uri tableLocation(TableScan scan) {
    return root;
  }

  @Override
  public PartitionLocation locate(
      ExportPartition partition, @Nullable PartitionLocation before, Ordering ordering) {
    FileLedger surviving =
        before == null ? FileLedger.EMPTY : ordering.surviving(() -> folders.require(before));
    Map<String, FileLedger.Entry> own = partition.ledgerEntries(request.export());
    if (own.keySet().stream()
        .map(surviving.files()::get)
        .anyMatch(
            known ->
                known != null
                    && !Objects.equals(known.version(), request.export().order().watermark()))) {
      listsOthersFiles = true;
    }
    return listOf(surviving.plus(own), before, ordering.watermarks());
  }

  @Override
  public PartitionLocation keepNewerAppends(PartitionLocation before, Ordering ordering) {
    return listOf(ordering.surviving(() -> folders.require(before)), before, ordering.watermarks());
  }

  private PartitionLocation listOf(
      FileLedger ledger, @Nullable PartitionLocation before, PartitionWatermarks watermarks) {
    warnOfSpectrum(ledger);
    return before != null
            && folders.isFor(ledger, before)
            && (!verifiesLists || folders.isIntact(ledger, before))
        ? new PartitionLocation(before.location(), Optional.of(ledger.statistics()), watermarks)
        : folders.create(ledger, watermarks);
  }

  private void warnOfSpectrum(FileLedger ledger) {
    Set<S3Uri> parents =
        ledger.files().keySet().stream()
            .flatMap(uri -> S3Uri.parse(uri).stream())
            .map(S3Uri::parent)
            .collect(toSet());
    if (parents.stream().anyMatch(folder -> !folder.bucket().equals(root.bucket()))) {
      findings.add(Rule.SYMLINK_OTHER_BUCKET, request.name());
    }
    if (parents.isEmpty()) {
      findings.add(Rule.EMPTY_SYMLINK_LIST, request.name());
    }
    if (parents.size() > 1) {
      findings.add(Rule.SYMLINK_SEVERAL_FOLDERS, request.name());
    }
  }

  @Override
  public FileLedger filesOf(PartitionLocation location) {
    Optional<FileLedger> ledger = folders.read(location);
    if (ledger.isEmpty()) {
      // One partition's lost ledger does not stop the export of another.
      findings.add(
          Rule.NOT_IN_ADDITIONAL_LOCATIONS,
          location.location(),
          "the folders of this partition, whose record of files is gone");
    }
    return ledger.orElse(FileLedger.EMPTY);
  }

  @Override
  public List<S3Uri> objectsOf(String location) {
    return folders.objectsOf(location);
  }

  @Override
  public boolean listsOnlyOwnFiles() {
    return !listsOthersFiles;
  }
}
