package io.gluepublisher.format.hive;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.SafeText;
import io.gluepublisher.format.ExpectedFiles;
import io.gluepublisher.format.FolderListings;
import io.gluepublisher.format.FormatContext;
import io.gluepublisher.format.PartitionState;
import io.gluepublisher.format.PartitionStore;
import io.gluepublisher.scan.ExportFile;
import io.gluepublisher.scan.PartitionSummary;
import io.gluepublisher.scan.StrayFile;
import io.gluepublisher.scan.TableScan;
import io.gluepublisher.schema.rules.Findings;
import io.gluepublisher.schema.rules.Rule;
import io.gluepublisher.source.export.ExportVersion;
import io.gluepublisher.source.export.FileRole;
import io.gluepublisher.table.BasicStatistics;
import io.gluepublisher.table.plan.ExportPartition;
import io.gluepublisher.table.plan.ExportPlan;
import io.gluepublisher.table.plan.TableChange;
import io.gluepublisher.table.state.FileDigest;
import io.gluepublisher.table.state.Ordering;
import io.gluepublisher.table.state.PartitionWatermarks;
import io.gluepublisher.table.state.PreviousRows;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Points each partition at the folder of its files, and refuses one that contains strays. */
public final class HiveFolders implements PartitionStore {
  /** Engines skip it from above, and nothing is ever stored in it. */
  private static final String EMPTY_FOLDER = "_rolled_back/";

  private final FormatContext context;
  private final SortedSet<String> refused = new TreeSet<>();

  public HiveFolders(FormatContext context) {
    this.context = context;
  }

  @Override
  public S3Uri tableLocation(TableScan scan) {
    return scan.root();
  }

  @Override
  public PartitionState locate(
      ExportPlan plan,
      @Nullable ExportPartition partition,
      @Nullable PartitionState before,
      Ordering ordering) {
    TableRequest request = plan.request();
    FolderChecks checks = new FolderChecks(request, context.findings());
    if (partition == null) {
      return keepNewerAppends(requireNonNull(before), checks);
    }
    PartitionSummary summary = partition.summary();
    S3Uri own = summary.location();
    if (own == null) {
      throw ErrorCode.LAYOUT_INVALID.reject(
          "files such as %s are in several buckets, but a Hive table reads one folder. Use table_format=symlink or iceberg.",
          summary.files().get(0).uri());
    }
    boolean hasRows = !plan.current().isEmpty();
    PartitionState staying =
        hasRows && ordering.survivors() != Ordering.Survivors.NONE ? before : null;
    boolean newerRowsStay =
        hasRows && ordering.export().isOlderThan(ordering.watermarks().appended());
    if (before != null && newerRowsStay && summary.isEmpty()) {
      return new PartitionState(
          keepNewerAppends(before, checks).location(), Optional.empty(), ordering.watermarks());
    }
    S3Uri folder = staying == null ? own : sharedFolder(request, staying, own, summary);
    request.allowed().requireAllOf(own);
    checks
        .check(summary, folder, before == null || !hasRows, newerRowsStay)
        .forEach(stray -> refused.add(stray.describe()));
    if (!summary.isEmpty() && folder.top().isHiddenChild(folder)) {
      S3Uri example = summary.files().stream().map(ExportFile::uri).findFirst().orElse(folder);
      context.findings().add(Rule.HIDDEN_PATH, example);
    }
    boolean isExact = summary.strays().isEmpty() && !newerRowsStay && folder.equals(own);
    Counted counted =
        folder.equals(own)
            ? count(plan, partition, staying, newerRowsStay)
            : new Counted(null, null);
    return new PartitionState(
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
  private static Counted count(
      ExportPlan plan,
      ExportPartition partition,
      @Nullable PartitionState before,
      boolean newerRowsStay) {
    PartitionSummary summary = partition.summary();
    FileDigest own = partition.digest();
    // Files that came after the manifest count only if their own export is published.
    ExportVersion latest = before == null ? null : before.watermarks().appended();
    Stream<StrayFile> counted =
        summary.strays().stream()
            .filter(
                stray ->
                    stray.reason() != StrayFile.Reason.STORED_LATER
                        || (newerRowsStay
                            && latest != null
                            && !latest.isStoredBefore(stray.object())));
    FileDigest listed = own.plus(FileDigest.of(counted.map(StrayFile::object)));
    if (before == null || listed.equals(own)) {
      return new Counted(own, summary.statistics().rows());
    }
    FileDigest all = before.files();
    if (all == null) {
      return new Counted(listed, null);
    }
    // An export may list files again, and then only its newest are new.
    Long rows = before.rows();
    Comparator<ExportFile> byAge = comparing(each -> each.object().storedAt());
    for (ExportFile file :
        summary.files().stream().sorted(byAge.thenComparing(ExportFile::uri).reversed()).toList()) {
      if (all.equals(listed) || all.equals(own)) {
        break;
      }
      all = all.plus(FileDigest.of(Stream.of(file.object())));
      rows = rows == null ? null : rows + file.rows();
    }
    // Among newer exports' files, a late append cannot tell which of its own are counted already.
    boolean isNewAppend =
        !plan.request().mode().replaces()
            && !newerRowsStay
            && !plan.mayBeReplay()
            && !plan.current().order().isUnfinished(plan.request().export());
    return all.equals(listed) || isNewAppend ? new Counted(all, rows) : new Counted(listed, null);
  }

  /** The one folder that must show both this export's files and those that stay. */
  private static S3Uri sharedFolder(
      TableRequest request, PartitionState before, S3Uri own, PartitionSummary summary) {
    S3Uri folder = folderOf(before).orElse(null);
    if (request.mode().replaces() && !own.equals(folder)) {
      throw ErrorCode.LAYOUT_INVALID.reject(
          "%s would replace %s, to which a newer export has appended, and a Hive partition reads one folder. Use table_format=symlink or iceberg, or reset to discard the newer rows.",
          own, before.location());
    }
    if (folder == null || !showsAll(folder, own, summary)) {
      throw ErrorCode.LAYOUT_INVALID.reject(
          "the append's files are in %s, but the table reads %s, and a Hive partition has one folder. Append into that folder, or use table_format=symlink or iceberg.",
          own, before.location());
    }
    return folder;
  }

  /** An earlier overwrite may have narrowed the location to a sub-folder of the append's own. */
  private static boolean showsAll(S3Uri location, S3Uri own, PartitionSummary summary) {
    return location.contains(own)
        ? !location.isHiddenChild(own)
        : own.contains(location)
            && summary.files().stream().map(ExportFile::uri).allMatch(location::contains);
  }

  private PartitionState keepNewerAppends(PartitionState before, FolderChecks checks) {
    folderOf(before)
        .ifPresent(
            folder ->
                context.storage().list(folder).stream()
                    .filter(file -> FileRole.isReadIn(folder, file))
                    .forEach(checks::checkIsNewer));
    return before;
  }

  @Override
  public void requireValid(ExportPlan plan) {
    if (!refused.isEmpty()) {
      // A folder with a table in each file has strays too, and its real remedy is path_pattern.
      Findings cause = context.findings().only(Rule.UNRELATED_FILES.code());
      String unrelated =
          cause.texts(plan.settings().rules()).stream().map(text -> " " + text).collect(joining());
      throw ErrorCode.STRAY_FILES.reject(
          "engines would also read %s, which is not part of the export. Remove what does not belong, or publish an overwrite with table_format=symlink or iceberg and a metadata_location.%s",
          SafeText.abbreviate(refused, 5), unrelated);
    }
  }

  @Override
  public PartitionState emptied(PartitionState before, int epoch) {
    return new PartitionState(
        folderOf(before).orElseThrow().child(EMPTY_FOLDER).toString(),
        Optional.of(BasicStatistics.ZERO),
        PartitionWatermarks.NONE);
  }

  @Override
  public List<ExpectedFiles> expectedFiles(
      List<PartitionState> partitions, @Nullable Instant storedBy) {
    return partitions.stream().map(partition -> expected(partition, storedBy)).toList();
  }

  @Override
  public List<ExpectedFiles> returningFiles(
      List<Restored> partitions, TableChange change, Set<ExportVersion> removedAppends) {
    Instant storedBy = change.filesStoredBy();
    List<PartitionState> appendedTo =
        partitions.stream().filter(each -> each.append() != null).map(Restored::earlier).toList();
    FolderListings.Found found = context.verifier().list(expectedFiles(appendedTo, storedBy));
    List<ExpectedFiles> all = new ArrayList<>();
    for (Restored partition : partitions) {
      ExpectedFiles earlier = expected(partition.earlier(), storedBy);
      all.add(
          partition.append() != null && earlier instanceof ExpectedFiles.Folder folder
              ? withoutAppend(folder, partition.append(), found.readIn(folder.folder()))
              : earlier);
    }
    return all;
  }

  /** The append's files may have been there already when the earlier export was published. */
  private static ExpectedFiles withoutAppend(
      ExpectedFiles.Folder earlier, PreviousRows.Append append, List<StoredObject> files) {
    FileDigest found = FileDigest.of(files.stream());
    if (!files.isEmpty() && found.plus(append.own()).equals(append.all())) {
      return new ExpectedFiles.Folder(earlier.folder(), found, Optional.empty(), null);
    }
    if (found.equals(append.all())
        || (earlier.digest() != null && found.count() > earlier.digest().count())) {
      throw ErrorCode.ROLLBACK_REFUSED.reject(
          "the append's files lie in %s, and a Hive table shows every file in its folder. Move them out of it, and roll back again. Symlink and Iceberg tables need no such step.",
          earlier.folder());
    }
    return earlier;
  }

  /** No listing tells of a partition that someone has pointed outside S3. */
  private static ExpectedFiles expected(PartitionState partition, @Nullable Instant storedBy) {
    return folderOf(partition)
        .<ExpectedFiles>map(
            folder ->
                new ExpectedFiles.Folder(
                    folder, partition.files(), partition.statistics(), storedBy))
        .orElse(new ExpectedFiles.Listed(List.of()));
  }

  private static Optional<S3Uri> folderOf(PartitionState partition) {
    return S3Uri.parse(partition.location()).map(S3Uri::asFolder);
  }

  @Override
  public List<S3Uri> foldersOf(PartitionState partition) {
    return folderOf(partition).stream().toList();
  }
}
