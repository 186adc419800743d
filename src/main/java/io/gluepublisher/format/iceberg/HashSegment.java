package io.gluepublisher.format.iceberg;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.gluepublisher.aws.s3.S3Storage;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.source.export.Export;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * One stored object of a {@link FileIndex}: a hash table of 8-byte slots, with the hashes in
 * ascending order and zero for an empty slot. A hash is at or shortly after the slot that its value
 * gives, so one short ranged read finds it.
 *
 * @param hashes how many it holds
 * @param parity each slot's lowest bit makes its parity even, so that a short read notices damage
 *     too
 */
record HashSegment(@JsonSetter(nulls = Nulls.FAIL) UUID id, int hashes, boolean parity) {
  private static final int SLOTS_SEARCHED = 128;

  /** A further call takes about as long as reading this much more. */
  private static final int BYTES_PER_CALL = 8192;

  private static final int MAX_HASHES = 50_000_000;

  HashSegment {
    if (hashes < 0 || hashes > MAX_HASHES) {
      throw new IllegalArgumentException("hashes");
    }
  }

  /** Positive, odd and evenly spread. */
  static long hash(String key) {
    UUID hash = Export.hash(key);
    return ((hash.getMostSignificantBits() ^ hash.getLeastSignificantBits()) >>> 1) | 1;
  }

  /** Stages a segment. {@code sorted} has each hash once. */
  static HashSegment write(long[] sorted, S3Uri folder, StagedFileIo files) {
    HashSegment segment = new HashSegment(UUID.randomUUID(), sorted.length, true);
    int end = 0;
    for (long hash : sorted) {
      end = Math.max(end, segment.slotOf(hash)) + 1;
    }
    ByteBuffer slots = ByteBuffer.allocate(Math.max(end * Long.BYTES, segment.leastBytes()));
    int next = 0;
    for (long hash : sorted) {
      next = Math.max(next, segment.slotOf(hash));
      slots.putLong(Long.BYTES * next++, hash ^ (Long.bitCount(hash) & 1));
    }
    files.write(segment.in(folder).toString(), slots.array());
    return segment;
  }

  S3Uri in(S3Uri folder) {
    return folder.child(id + ".index");
  }

  /** A fifth of the slots stay empty, so that few hashes are far from their own. */
  private int slots() {
    return hashes + hashes / 4;
  }

  private int slotOf(long hash) {
    return (int) Math.multiplyHigh(hash, 2L * slots());
  }

  private int leastBytes() {
    return (slots() + SLOTS_SEARCHED) * Long.BYTES;
  }

  /** Whether finding this many hashes one by one would be slower than reading all. */
  boolean isSmallFor(int wanted) {
    return leastBytes() <= (long) BYTES_PER_CALL * wanted;
  }

  /** All its hashes, in order. Empty if the object is gone or damaged. */
  Optional<long[]> read(S3Storage storage, S3Uri folder) {
    return storage
        .readMetadata(in(folder))
        .flatMap(this::hashesIn)
        .filter(all -> all.length == hashes);
  }

  /** Whether it may hold a hash. Empty if the object is gone or damaged. */
  Optional<Boolean> mayHold(long hash, S3Storage storage, S3Uri folder) {
    return storage
        .readMetadata(in(folder), (long) slotOf(hash) * Long.BYTES, SLOTS_SEARCHED * Long.BYTES)
        .flatMap(this::hashesIn)
        .map(
            near ->
                Arrays.binarySearch(near, hash) >= 0
                    || (near.length == SLOTS_SEARCHED && near[SLOTS_SEARCHED - 1] < hash));
  }

  private Optional<long[]> hashesIn(byte[] bytes) {
    long[] slots = new long[bytes.length / Long.BYTES];
    ByteBuffer.wrap(bytes).asLongBuffer().get(slots);
    if (parity && Arrays.stream(slots).anyMatch(slot -> Long.bitCount(slot) % 2 != 0)) {
      return Optional.empty();
    }
    long[] found = Arrays.stream(slots).filter(slot -> slot != 0).map(slot -> slot | 1).toArray();
    return IntStream.range(0, found.length)
            .allMatch(at -> found[at] > (at == 0 ? 0 : found[at - 1]))
        ? Optional.of(found)
        : Optional.empty();
  }
}
