package io.gluepublisher.format.iceberg;

import static java.util.Objects.requireNonNullElse;

import io.gluepublisher.common.StoredObject;
import io.gluepublisher.table.state.StateCodec;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether an object was stored after its manifest entry was made. Iceberg keeps no checksum,
 * so each export's snapshot has the time of the newest file so far.
 */
final class FileTimes {
  static final String STORED_BY = StateCodec.PREFIX + "stored_by";

  private final NavigableMap<Long, Instant> bySequence = new TreeMap<>();
  private final Set<Long> enginesOwn = new HashSet<>();
  private final @Nullable Instant otherwise;

  /** {@code otherwise} holds for the files that no snapshot gives a time for. */
  FileTimes(TableMetadata table, @Nullable Instant otherwise) {
    this.otherwise = otherwise;
    for (Snapshot snapshot : table.snapshots()) {
      Instant time = StateCodec.instant(snapshot.summary(), STORED_BY);
      if (time != null) {
        bySequence.put(snapshot.sequenceNumber(), time);
      } else if (snapshot.summary().keySet().stream()
          .noneMatch(name -> name.startsWith(StateCodec.PREFIX))) {
        enginesOwn.add(snapshot.sequenceNumber());
      }
    }
  }

  boolean isStoredAgain(DataFile entry, StoredObject object) {
    long sequence = requireNonNullElse(entry.fileSequenceNumber(), 0L);
    Map.Entry<Long, Instant> next = bySequence.ceilingEntry(sequence);
    return !enginesOwn.contains(sequence)
        && object.isStoredAfter(next == null ? otherwise : next.getValue());
  }

  /** The time for a snapshot that adds these files. */
  Optional<Instant> after(Stream<StoredObject> files) {
    Stream<Instant> earlier =
        bySequence.isEmpty() ? Stream.ofNullable(otherwise) : bySequence.values().stream();
    return Stream.concat(earlier, files.map(StoredObject::storedAt)).max(Comparator.naturalOrder());
  }
}
