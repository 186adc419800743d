package io.gluepublisher.format.hive;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import io.gluepublisher.aws.s3.S3Storage;
import io.gluepublisher.catalog.StorageFormat;
import io.gluepublisher.context.TableRequest;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.SafeText;
import io.gluepublisher.export.FileRole;
import io.gluepublisher.format.LocationStrategy;
import io.gluepublisher.format.PartitionLocation;
import io.gluepublisher.plan.CurrentTable;
import io.gluepublisher.plan.ExportPartition;
import io.gluepublisher.rules.Findings;
import io.gluepublisher.rules.Rule;
import io.gluepublisher.scan.DataFile;
import io.gluepublisher.scan.PartitionSummary;
import io.gluepublisher.scan.StrayFile;
import io.gluepublisher.scan.TableScan;
import io.gluepublisher.state.ExportHistory;
import io.gluepublisher.state.FileDigest;
import io.gluepublisher.state.Ordering;
import io.gluepublisher.storage.S3Uri;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Points each partition at the folder of its files, and refuses one that contains strays. */
final class FolderLocations implements LocationStrategy {
  private final TableRequest request;
  private final boolean hasRows;
  private final boolean isNewAppend;
  private final Findings findings;
  private final SortedSet<String> refused = new TreeSet<>();

  private final S3Storage storage;
  private final FolderChecks checks;

  FolderLocations(
      S3Storage storage, TableRequest request, CurrentTable current, Findings findings) {
    this.storage = storage;
    this.checks = new FolderChecks(request, findings);
    this.request = request;
    this.hasRows = !current.isEmpty();
    ExportHistory history = current.history();
    this.isNewAppend =
        !request.mode().replaces()
            && !current.isReplay()
            && !history.isUnfinished(request.export())
            && !history.mayHaveForgotten(request.export(), request.mode());
    this.findings = findings;
  }

  @Override
  public StorageFormat storageFormat() {
    return StorageFormat.PARQUET;
  }

  @Override
  public S3Uri tableLocation(TableScan scan) {
    return scan.root();
  }

  @Override
  public PartitionLocation locate(
      ExportPartition partition, @Nullable PartitionLocation before, Ordering ordering) {
    PartitionSummary summary = partition.summary();
    S3Uri own = summary.location();
    if (own == null) {
      throw ErrorCode.LAYOUT_INVALID.reject(
          "files such as %s are in several buckets, but a Hive table reads one folder. Use"
              + " table_format=symlink or iceberg.",
          summary.files().get(0).uri());
    }
    boolean rowsStay = hasRows && ordering.survivors() != Ordering.Survivors.NONE;
    boolean newerRowsStay =
        hasRows && ordering.export().isOlderThan(ordering.watermarks().appended());
    if (before != null && newerRowsStay && summary.isEmpty()) {
      return new PartitionLocation(
          keepNewerAppends(before, ordering).location(), Optional.empty(), ordering.watermarks());
    }
    S3Uri folder = before != null && rowsStay ? sharedFolder(before, own, summary) : own;
    request.allowed().requireAllOf(own);
    checks
        .check(summary, folder, before == null || !hasRows, newerRowsStay)
        .forEach(stray -> refused.add(stray.describe()));
    if (!summary.isEmpty() && folder.top().isHiddenChild(folder)) {
      findings.add(
          Rule.HIDDEN_PATH, summary.files().stream().map(DataFile::uri).findFirst().orElse(folder));
    }
    boolean isExact = summary.strays().isEmpty() && !newerRowsStay && folder.equals(own);
    Counted counted =
        !folder.equals(own)
            ? new Counted(null, null)
            : count(partition, rowsStay ? before : null, newerRowsStay);
    return new PartitionLocation(
        folder.toString(),
        isExact ? Optional.of(summary.statistics()) : Optional.empty(),
        ordering.watermarks(),
        counted.files,
        isExact ? null : counted.rows,
        List.of());
  }

  /** The files in a folder that exports have brought, and their rows. */
  private record Counted(@Nullable FileDigest files, @Nullable Long rows) {}

  /**
   * An append counts only its own files, so that it hides none that was refused, lost or rewritten.
   */
  private Counted count(
      ExportPartition partition, @Nullable PartitionLocation before, boolean othersStay) {
    PartitionSummary summary = partition.summary();
    FileDigest own = partition.digest();
    // Files that came after the manifest count only if their own export is published.
    FileDigest listed =
        own.plus(
            FileDigest.of(
                summary.strays().stream()
                    .filter(stray -> othersStay || stray.reason() != StrayFile.Reason.STORED_LATER)
                    .map(StrayFile::object)));
    long rows = summary.statistics().rows();
    if (before == null || listed.equals(own)) {
      return new Counted(own, rows);
    }
    FileDigest known = before.files();
    if (known == null) {
      return new Counted(listed, null);
    }
    // An export may list files again, and then only its newest are new.
    FileDigest all = known;
    Long allRows = before.rows();
    for (DataFile file :
        summary.files().stream()
            .sorted(
                comparing((DataFile each) -> each.object().storedAt())
                    .thenComparing(DataFile::uri)
                    .reversed())
            .toList()) {
      if (all.equals(listed) || all.equals(own)) {
        break;
      }
      all = all.plus(FileDigest.of(Stream.of(file.object())));
      allRows = allRows == null ? null : allRows + file.rows();
    }
    return all.equals(listed) || isNewAppend
        ? new Counted(all, allRows)
        : new Counted(listed, null);
  }

  /** The one folder that must show both this export's files and those that stay. */
  private S3Uri sharedFolder(PartitionLocation before, S3Uri own, PartitionSummary summary) {
    S3Uri folder = S3Uri.parse(before.location()).map(S3Uri::asFolder).orElse(null);
    if (request.mode().replaces() && !own.equals(folder)) {
      throw ErrorCode.LAYOUT_INVALID.reject(
          "%s would replace %s, to which a newer export has appended, and a Hive partition reads"
              + " one folder. Use table_format=symlink or iceberg, or reset to discard the newer"
              + " rows.",
          own, before.location());
    }
    if (folder == null || !showsAll(folder, own, summary)) {
      throw ErrorCode.LAYOUT_INVALID.reject(
          "the append's files are in %s, but the table reads %s, and a Hive partition has one"
              + " folder. Append into that folder, or use table_format=symlink or iceberg.",
          own, before.location());
    }
    return folder;
  }

  /** An earlier overwrite may have narrowed the location to a sub-folder of the append's own. */
  private static boolean showsAll(S3Uri location, S3Uri own, PartitionSummary summary) {
    return location.contains(own)
        ? !location.isHiddenChild(own)
        : own.contains(location)
            && summary.files().stream().map(DataFile::uri).allMatch(location::contains);
  }

  @Override
  public PartitionLocation keepNewerAppends(PartitionLocation before, Ordering ordering) {
    S3Uri.parse(before.location())
        .map(S3Uri::asFolder)
        .ifPresent(
            folder ->
                storage.list(folder).stream()
                    .filter(file -> FileRole.isReadIn(folder, file))
                    .forEach(checks::checkIsNewer));
    return before;
  }

  @Override
  public void requireValid() {
    if (!refused.isEmpty()) {
      // A folder with a table in each file has strays too, and its real remedy is path_pattern.
      String unrelated =
          findings.texts(request.settings().rules()).stream()
              .filter(text -> text.startsWith(Rule.UNRELATED_FILES.code().name()))
              .map(text -> " " + text)
              .collect(joining());
      throw ErrorCode.STRAY_FILES.reject(
          "engines would also read %s, which is not part of the export. Remove what does not"
              + " belong, or publish an overwrite with table_format=symlink or iceberg and a"
              + " metadata_location.%s",
          SafeText.abbreviate(refused, 5), unrelated);
    }
  }
}
