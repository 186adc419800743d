package io.gluepublisher.operation.publish;

import static java.util.stream.Collectors.toSet;

import io.gluepublisher.commit.CommitConflictException;
import io.gluepublisher.commit.Operation;
import io.gluepublisher.common.Lists;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.error.RetryLaterException;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.report.ChangedPartitions;
import io.gluepublisher.report.Outcome;
import io.gluepublisher.report.Report;
import io.gluepublisher.report.TableResult;
import io.gluepublisher.schema.Type;
import io.gluepublisher.source.FolderDiscovery;
import io.gluepublisher.source.SourceContext;
import io.gluepublisher.source.export.Export;
import io.gluepublisher.source.export.IgnoredObject;
import io.gluepublisher.source.export.Series;
import io.gluepublisher.source.export.TableContents;
import io.gluepublisher.table.plan.CurrentTable;
import io.gluepublisher.table.plan.PartitionedScan;
import io.gluepublisher.table.state.TableOrder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Plans a table that follows its folder, by a stream or a scan. A bad file holds back only its own
 * partition.
 *
 * <p>In a stream, partitions are listed only after the table has been read. The commit depends on
 * that version of the table, so an older listing never replaces a newer one.
 */
final class FollowedFolder {
  private static final int MAX_ROUNDS = 3;

  private final RunContext context;
  private final SourceContext source;
  private final TableRequest given;
  private final S3Uri location;

  /** The refusals of the last plan, by partition. */
  private final Map<S3Uri, PublishException> heldBack = new TreeMap<>();

  /**
   * The partitions in which a scan has found the table to differ. Only these are planned again, or
   * a busy stream would outrun it.
   */
  private @Nullable Set<S3Uri> differing;

  /** The folders that the last plan listed, and what it found. */
  private Set<S3Uri> listed = Set.of();

  private List<StoredObject> listing = List.of();
  private boolean hasNoTable;

  private FollowedFolder(RunContext context, TableRequest request) {
    this.context = context;
    this.source = context.sourceFor(request.export().uri(), false);
    this.given = request;
    this.location = request.table().location();
  }

  static Optional<FollowedFolder> of(RunContext context, TableRequest request) {
    boolean follows =
        request.settings().followsFolder()
            && request.export().isByHand()
            && request.table().series() == Series.NONE;
    return follows ? Optional.of(new FollowedFolder(context, request)) : Optional.empty();
  }

  /**
   * Runs the transaction, and again if its folders changed meanwhile. A file may have come and
   * gone, and the run for its last event, finding the table right, has not waited for this one.
   */
  Report follow(Supplier<TableResult> transaction, boolean dryRun) {
    differing = null;
    TableResult first;
    try {
      first = transaction.get();
    } catch (ExportRejectedException e) {
      if (e.code() == ErrorCode.TABLE_NOT_OWNED && touchesNoParquet()) {
        return ignored();
      }
      throw e;
    }
    TableResult last = first;
    for (int round = 1;
        round < MAX_ROUNDS
            && !dryRun
            && last.outcome().isChange()
            && !listing.equals(objectsIn(listed));
        round++) {
      last = transaction.get();
    }
    return hasNoTable
        ? ignored()
        : Report.of(first).plus(Report.failed(List.copyOf(heldBack.values())));
  }

  /** Such events concern another tool's table, as a crawler's CSV files do. */
  private boolean touchesNoParquet() {
    return given.table().contents() instanceof TableContents.Touched touched
        && FolderDiscovery.within(
                given.table(),
                given.export().uri(),
                touched.folders(),
                objectsIn(touched.folders()),
                source,
                false)
            .candidates()
            .isEmpty();
  }

  private Report ignored() {
    return Report.of(new IgnoredObject(location, "its folders have no Parquet file for a table"));
  }

  Operation.Plan plan(TableRequest request, PublishAttempt attempt) {
    listed = Set.of();
    listing = List.of();
    try {
      return request.table().contents() instanceof TableContents.Touched touched
          ? planEvents(request, attempt, touched.folders())
          : planScan(request, attempt);
    } catch (RetryLaterException e) {
      // A file has gone since it was listed.
      throw e.code() == ErrorCode.FILE_MISSING && !listed.isEmpty()
          ? new CommitConflictException()
          : e;
    }
  }

  private Operation.Plan planEvents(
      TableRequest request, PublishAttempt attempt, Set<S3Uri> folders) {
    heldBack.clear();
    PartitionFolders partitions =
        partitionsOf(request, attempt, folders, list(folders), folders.contains(location));
    TableRequest all = partitions.requestFor(partitions.folders());
    TableContents.Found contents = (TableContents.Found) all.table().contents();
    hasNoTable =
        !attempt.inGlue().isOurs() && contents.candidates().isEmpty() && contents.refusal() == null;
    if (hasNoTable) {
      TableResult.Storage nowhere =
          new TableResult.Storage(attempt.inGlue().format(), location.toString(), null);
      return new Operation.Plan(
          new TableResult(
              request.name(),
              Outcome.SKIPPED,
              request.export().uri(),
              nowhere,
              null,
              TableResult.Changes.NONE,
              List.of()),
          null);
    }
    try {
      return attempt.plan(all);
    } catch (ExportRejectedException e) {
      return withoutBadPartitions(e, attempt, () -> partitions);
    }
  }

  private Operation.Plan planScan(TableRequest request, PublishAttempt attempt) {
    CurrentTable current = attempt.inGlue();
    if (differing == null) {
      Operation.Plan whole = planWhole(request, attempt);
      boolean keepsRows =
          whole.commit() == null
              || (!current.keys().fields().isEmpty()
                  && whole.result().partitions().total() == 0
                  && !request.convertsFrom(current.format()));
      if (!request.settings().streams() || !current.exists() || keepsRows) {
        return whole;
      }
      // Only an overwrite finishes one that has died.
      boolean isWhole =
          current.order().unfinished().stream().allMatch(TableOrder.Unfinished::streamed);
      differing =
          current.isOurs() && isWhole && !request.settings().reset()
              ? foldersOf(whole.result().partitions(), request, attempt)
              : Set.of();
    }
    Set<S3Uri> folders = differing;
    try {
      if (!folders.isEmpty()) {
        PartitionFolders partitions = partitionsOf(request, attempt, folders, list(folders), false);
        return attempt.plan(partitions.requestFor(partitions.folders()));
      }
    } catch (ExportRejectedException e) {
      // Other types, keys or formats take an overwrite.
    }
    S3Uri scope = request.isOverwrite() ? location : request.export().uri();
    return planWhole(
        request.with(
            request.mode(),
            FolderDiscovery.within(
                request.table(),
                request.export().uri(),
                Set.of(),
                list(Set.of(scope)),
                source,
                current.isOurs()),
            Set.of()),
        attempt);
  }

  private Operation.Plan planWhole(TableRequest request, PublishAttempt attempt) {
    heldBack.clear();
    try {
      return attempt.plan(request);
    } catch (ExportRejectedException e) {
      return withoutBadPartitions(
          e,
          attempt,
          () -> {
            PartitionFolders partitions =
                partitionsOf(request, attempt, Set.of(), objectsOf(request), request.isOverwrite());
            // A manifest's word against a file is no partition's, and holds for all.
            PublishException given = ((TableContents.Found) request.table().contents()).refusal();
            if (given != null
                && !given
                    .shortMessage()
                    .equals(
                        Optional.ofNullable(partitions.contentsOf(partitions.folders()).refusal())
                            .map(PublishException::shortMessage)
                            .orElse(""))) {
              throw e;
            }
            return partitions;
          });
    }
  }

  /** Throws the refusal if it concerns no partition, or all. */
  private Operation.Plan withoutBadPartitions(
      ExportRejectedException refusal, PublishAttempt attempt, Supplier<PartitionFolders> all) {
    if (context.settings().allOrNothing() || !BadPartitions.mayCause(refusal)) {
      throw refusal;
    }
    PartitionFolders partitions = all.get();
    // How many rows are lost is a question for all the partitions together.
    Map<S3Uri, PublishException> faults =
        BadPartitions.among(
            partitions.folders(),
            some -> attempt.plan(partitions.requestFor(some, Export.Claim.ROW_COUNT)));
    List<S3Uri> good = Lists.without(partitions.folders(), faults::containsKey);
    if (faults.isEmpty() || good.isEmpty()) {
      throw faults.size() > 1
          ? PublishException.of(faults.values().stream().distinct().toList())
          : refusal;
    }
    faults.forEach(
        (folder, fault) ->
            heldBack.put(
                folder, fault.withNote("Only " + folder + " is held back.").withManifest(folder)));
    return attempt.plan(partitions.requestFor(good));
  }

  /**
   * With {@code isWhole}, the listing is all of the table's, so its other partitions have lost
   * their files.
   */
  private PartitionFolders partitionsOf(
      TableRequest request,
      PublishAttempt attempt,
      Set<S3Uri> folders,
      List<StoredObject> objects,
      boolean isWhole) {
    CurrentTable current = attempt.inGlue();
    PartitionFolders found = PartitionFolders.of(request, current, source, folders, objects);
    if (!isWhole || !current.isOurs() || current.keys().fields().isEmpty()) {
      return found;
    }
    List<S3Uri> emptied =
        found.others(attempt.open(), values -> true).stream().flatMap(Optional::stream).toList();
    return PartitionFolders.of(request, current, source, Lists.concat(folders, emptied), objects);
  }

  /** None if one of them is not in the table's folder, so that only an overwrite can remove it. */
  private Set<S3Uri> foldersOf(
      ChangedPartitions changed, TableRequest request, PublishAttempt attempt) {
    Type.Struct keys = attempt.inGlue().keys();
    if (keys.fields().isEmpty()) {
      return Set.of(location);
    }
    Set<List<String>> values =
        changed
            .all()
            .flatMap(
                each ->
                    PartitionedScan.canonical(
                        keys.names().stream().map(each::get).filter(Objects::nonNull).toList(),
                        keys)
                        .stream())
            .collect(toSet());
    PartitionFolders found = partitionsOf(request, attempt, Set.of(), objectsOf(request), false);
    List<Optional<S3Uri>> emptied =
        changed.removed().isEmpty() ? List.of() : found.others(attempt.open(), values::contains);
    return emptied.contains(Optional.<S3Uri>empty())
        ? Set.of()
        : Stream.concat(
                found.folders().stream()
                    .filter(folder -> found.valuesOf(folder).anyMatch(values::contains)),
                emptied.stream().flatMap(Optional::stream))
            .collect(toSet());
  }

  private static List<StoredObject> objectsOf(TableRequest request) {
    TableContents.Found found = (TableContents.Found) request.table().contents();
    return Lists.concat(found.candidates(), found.others());
  }

  private List<StoredObject> list(Set<S3Uri> folders) {
    listed = folders;
    listing = objectsIn(folders);
    return listing;
  }

  private List<StoredObject> objectsIn(Set<S3Uri> folders) {
    return context.executor().flatMap(S3Uri.outermost(folders), source::list);
  }
}
