package io.gluepublisher.commit;

import io.gluepublisher.aws.Services;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.Upload;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.format.StagedChange;
import io.gluepublisher.report.Provenance;
import io.gluepublisher.report.TableResult;
import io.gluepublisher.table.CatalogTable;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.plan.PartitionWrites;
import io.gluepublisher.table.state.History;
import io.gluepublisher.table.state.HistoryEntry;
import io.gluepublisher.table.state.StateCodec;
import io.gluepublisher.table.state.UndoRecord;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One attempt at a {@link TableWrite}. It is made, failed or unknown. One that is made deletes what
 * the table reached before and no longer does, one that has failed deletes its uploads, and one
 * that is unknown deletes nothing.
 */
final class CommitAttempt {
  private final String id = UUID.randomUUID().toString().substring(0, 8);
  private final Services aws;
  private final TableLease lease;
  private final UndoStore undoStore;
  private final TableWriter writer;
  private final TableWrite write;
  private final Supplier<@Nullable CatalogTable> reader;
  private final Set<S3Uri> uploads = new HashSet<>();

  CommitAttempt(
      Services aws,
      TableLease lease,
      UndoStore undoStore,
      TableWriter writer,
      Supplier<@Nullable CatalogTable> reader) {
    this.aws = aws;
    this.lease = lease;
    this.undoStore = undoStore;
    this.writer = writer;
    this.write = writer.write();
    this.reader = reader;
  }

  /**
   * Gives the result, with any warning of the commit's own, or throws {@link
   * CommitConflictException}.
   */
  TableResult run(TableResult planned, @Nullable Provenance announces) {
    HistoryChange change = write.history();
    HistoryEntry.Undo undo = null;
    TableResult result = planned;
    try {
      undo = change.record() == null ? null : undoStore.store(change.record());
    } catch (ExportRejectedException e) {
      // A Hive table needs no right to metadata_location, so lacking it stops no publish.
      result = planned.withWarnings(change.onRefusal().apply(e));
    }
    Optional.ofNullable(undo)
        .map(HistoryEntry.Undo::location)
        .flatMap(S3Uri::parse)
        .ifPresent(uploads::add);
    HistoryEntry.Undo kept = undo == null ? null : undo.committed();
    History history = UndoStore.bounded(change.committed().apply(kept)).withCommit(id);
    TableResult announced = result;
    UnaryOperator<TableDefinition> announce =
        table ->
            announces == null
                ? table
                : table.withParameters(all -> EventOutbox.add(announced, announces, all));
    TableDefinition started =
        UndoStore.bounded(change.begun().apply(undo)).withCommit(id).storedIn(write.begun());
    // Any batch may finish a stream's commit, and would not know which partitions it had written.
    boolean isStreamed = write.state().order().hasBegunStream();
    TableDefinition begun = isStreamed ? announce.apply(started) : started;
    UnaryOperator<TableDefinition> commit =
        table -> {
          TableDefinition committed = history.storedIn(write.committed(table));
          return isStreamed ? committed : announce.apply(committed);
        };
    TableDefinition whole = commit.apply(begun);
    List<Upload> metadata = write.staged().metadata().uploads().apply(whole.parameters());
    metadata.forEach(upload -> uploads.add(upload.uri()));
    try {
      writer.send(metadata, begun, whole, commit);
    } catch (PublishException | CommitConflictException e) {
      deleteQuietly(this::unusedUploads);
      throw e;
    }
    deleteQuietly(() -> garbage(history, kept));
    return result;
  }

  private Set<S3Uri> garbage(History after, HistoryEntry.@Nullable Undo own) {
    StagedChange.Metadata metadata = write.staged().metadata();
    UndoRecord record = write.history().record();
    List<HistoryEntry.Undo> dropped = new ArrayList<>(write.history().before().undoRecords());
    Optional.ofNullable(own).ifPresent(dropped::add);
    dropped.removeAll(after.undoRecords());
    Set<S3Uri> garbage = undoStore.reachedBy(dropped);
    if (record == null) {
      garbage.addAll(metadata.released());
    } else if (own == null || !dropped.contains(own)) {
      record.retained().forEach(object -> S3Uri.parse(object).ifPresent(garbage::remove));
    }
    garbage.removeAll(metadata.inUse());
    garbage.addAll(metadata.expired());
    return garbage;
  }

  /**
   * All uploads if the commit has provably failed. If it stopped half-way under its lease, those of
   * the partitions that it did not write.
   */
  private Set<S3Uri> unusedUploads() {
    List<PartitionWrites.Put> puts =
        write.staged().partitions().puts().stream()
            .filter(put -> !put.uploads().isEmpty())
            .toList();
    if (uploads.isEmpty() && puts.isEmpty()) {
      return Set.of();
    }
    CatalogTable now = reader.get();
    if (lease.mayStillApply(now)) {
      return Set.of();
    }
    History history =
        Optional.ofNullable(now)
            .flatMap(
                table ->
                    StateCodec.readParameter(table.parameters(), StateCodec.HISTORY, History.class))
            .orElse(History.EMPTY);
    Set<S3Uri> unused = new HashSet<>();
    Set<String> written = new HashSet<>();
    if (now == null || history.lacksCommit(id, write.history().before())) {
      unused.addAll(uploads);
    } else if (lease.isOn(now)) {
      List<List<String>> values =
          puts.stream()
              .map(put -> put.partition().values())
              .filter(own -> own.size() == now.definition().keys().size())
              .toList();
      aws.partitionsOf(write.current().name(), now.definition())
          .readByValues(values)
          .forEach(partition -> written.add(partition.storage().location()));
    } else {
      return Set.of();
    }
    puts.stream()
        .filter(put -> !written.contains(put.partition().storage().location()))
        .forEach(put -> put.uploads().forEach(upload -> unused.add(upload.uri())));
    return unused;
  }

  private void deleteQuietly(Supplier<Set<S3Uri>> objects) {
    try {
      aws.storage().delete(List.copyOf(objects.get()));
    } catch (PublishException e) {
      // Metadata that nothing points at does no harm, and the table's own outcome is the one to
      // report.
    }
  }
}
