package io.gluepublisher.commit;

import io.gluepublisher.aws.s3.S3Storage;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.Upload;
import io.gluepublisher.table.MetadataFolders;
import io.gluepublisher.table.state.History;
import io.gluepublisher.table.state.HistoryEntry;
import io.gluepublisher.table.state.UndoRecord;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Keeps one table's undo records: in its history while they are small, and else in S3. */
public record UndoStore(S3Storage storage, @Nullable MetadataFolders folders) {
  /** In characters. A smaller record is not worth a call to S3. */
  private static final int MAX_INLINE = 2_000;

  /** The room for all of a table's records, where there is no {@code metadata_location}. */
  private static final int MAX_INLINE_TOTAL = 20_000;

  /** Null if the record is empty, or is large and there is no {@code metadata_location}. */
  HistoryEntry.@Nullable Undo store(UndoRecord record) {
    if (record.definition() == null && record.retained().isEmpty()) {
      return null;
    }
    byte[] bytes = record.encode();
    String text = Base64.getEncoder().encodeToString(bytes);
    if (folders == null || text.length() <= MAX_INLINE) {
      return text.length() > MAX_INLINE_TOTAL ? null : new HistoryEntry.Undo(text, null, true);
    }
    S3Uri uri = folders.privateFolder().child(UUID.randomUUID() + ".undo.json.gz");
    storage.write(new Upload(uri, bytes));
    return new HistoryEntry.Undo(null, uri.toString(), true);
  }

  /** The history within its bounds, without the oldest inline records that have no room. */
  static History bounded(History history) {
    History kept = history.bounded();
    int room = MAX_INLINE_TOTAL;
    for (int at = kept.entries().size() - 1; at >= 0; at--) {
      HistoryEntry.Undo undo = kept.entries().get(at).undo();
      room -= undo == null || undo.inline() == null ? 0 : undo.inline().length();
      kept = room < 0 ? kept.with(at, entry -> entry.with(entry.status(), null)) : kept;
    }
    return kept;
  }

  /** Empty if the record is gone or damaged. */
  public Optional<UndoRecord> read(HistoryEntry.@Nullable Undo undo) {
    if (undo == null) {
      return Optional.empty();
    }
    try {
      Optional<byte[]> bytes =
          undo.inline() != null
              ? Optional.of(Base64.getMimeDecoder().decode(undo.inline()))
              : S3Uri.parse(String.valueOf(undo.location())).flatMap(storage::readMetadata);
      return bytes.flatMap(UndoRecord::decode);
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  /**
   * The records' own objects, and the metadata that they retain. The table may still use what a
   * pending one names.
   */
  public Set<S3Uri> reachedBy(Collection<HistoryEntry.Undo> records) {
    if (folders == null) {
      return new TreeSet<>();
    }
    List<String> objects = new ArrayList<>();
    for (HistoryEntry.Undo undo : records) {
      objects.add(String.valueOf(undo.location()));
      if (!undo.isPending()) {
        read(undo).ifPresent(record -> objects.addAll(record.retained()));
      }
    }
    return folders.metadataAmong(objects);
  }
}
