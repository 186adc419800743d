package io.gluepublisher.format.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.aws.s3.S3Storage;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.fixtures.PublisherFixture;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HashSegmentTest {
  private static final S3Uri FOLDER = new S3Uri("lake", "index/");
  private final PublisherFixture lake = new PublisherFixture();
  private final S3Storage storage = lake.context("").storage();

  private HashSegment store(long[] hashes) {
    StagedFileIo files = new StagedFileIo(storage);
    HashSegment segment = HashSegment.write(hashes, FOLDER, files);
    files.uploads().forEach(storage::write);
    return segment;
  }

  private static LongStream hashes(int from, int to) {
    return IntStream.range(from, to).mapToLong(n -> HashSegment.hash("s3://lake/" + n));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 3, 200, 5000})
  void oneRangedReadTellsWhetherItHoldsAHash(int count) {
    long[] held = hashes(0, count).sorted().toArray();
    HashSegment segment = store(held);

    assertThat(segment.read(storage, FOLDER).orElseThrow()).isEqualTo(held);
    assertThat(
            hashes(0, count + 500)
                .filter(hash -> segment.mayHold(hash, storage, FOLDER).orElseThrow())
                .sorted()
                .toArray())
        .isEqualTo(held);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, Long.MAX_VALUE - 1000})
  void aHashThatIsFarFromItsSlotIsNeverDenied(long first) {
    long[] crowded =
        LongStream.range(first, first + 1000).map(hash -> hash | 3).distinct().toArray();
    HashSegment segment = store(crowded);

    assertThat(Arrays.stream(crowded))
        .allMatch(hash -> segment.mayHold(hash, storage, FOLDER).orElseThrow());
    assertThat(segment.read(storage, FOLDER).orElseThrow()).isEqualTo(crowded);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 100, 2000})
  void aShortenedObjectGivesNoAnswer(int length) {
    HashSegment segment = store(hashes(0, 200).sorted().toArray());
    String uri = segment.in(FOLDER).toString();
    lake.s3.put(uri, Arrays.copyOf(lake.s3.bytes(uri).orElseThrow(), length / 2));

    assertThat(segment.read(storage, FOLDER)).isEmpty();
    assertThat(segment.mayHold(1, storage, FOLDER)).isEmpty();
    assertThat(segment.mayHold(Long.MAX_VALUE, storage, FOLDER)).isEmpty();
  }
}
