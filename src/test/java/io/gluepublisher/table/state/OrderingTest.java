package io.gluepublisher.table.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.source.export.ExportOrder;
import io.gluepublisher.source.export.ExportVersion;
import io.gluepublisher.source.export.WriteMode;
import io.gluepublisher.table.state.Ordering.Survivors;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OrderingTest {
  @ParameterizedTest
  @CsvSource({
    "OVERWRITE,             ,  , NONE,           ,  ",
    "OVERWRITE,            1, 4, NONE,           ,  ",
    "OVERWRITE,            1, 9, NEWER_APPENDS,  , 9",
    "OVERWRITE,            8, 9, SUPERSEDED,    8, 9",
    "OVERWRITE_PARTITIONS, 1, 4, NONE,          5,  ",
    "OVERWRITE_PARTITIONS, 5, 9, NEWER_APPENDS, 5, 9",
    "OVERWRITE_PARTITIONS, 8,  , SUPERSEDED,    8,  ",
    "APPEND,               1, 4, ALL,           1, 5",
    "APPEND,               1, 9, ALL,           1, 9",
    "APPEND,               8,  , SUPERSEDED,    8,  "
  })
  void anExportAtFive(
      WriteMode mode,
      Integer replaced,
      Integer appended,
      Survivors survivors,
      Integer replacedAfter,
      Integer appendedAfter) {
    Ordering ordering = Ordering.of(at(5), mode, 0, watermarks(0, replaced, appended));

    assertThat(ordering.survivors()).isEqualTo(survivors);
    assertThat(ordering.watermarks()).isEqualTo(watermarks(0, replacedAfter, appendedAfter));
  }

  @Test
  void watermarksFromBeforeAResetCountForNothing() {
    Ordering ordering = Ordering.of(at(5), WriteMode.OVERWRITE_PARTITIONS, 1, watermarks(0, 8, 9));

    assertThat(ordering.survivors()).isEqualTo(Survivors.NONE);
    assertThat(ordering.watermarks()).isEqualTo(watermarks(1, 5, null));
  }

  @Test
  void aFolderPublishedByHandReplacesAnythingAndLeavesNoWatermark() {
    Ordering ordering =
        Ordering.of(
            new ExportOrder.ByHand(), WriteMode.OVERWRITE_PARTITIONS, 0, watermarks(0, 8, 9));

    assertThat(
            ordering.surviving(
                () -> {
                  throw new AssertionError("the ledger was read");
                }))
        .isEqualTo(FileLedger.EMPTY);
    assertThat(ordering.watermarks().isBlank()).isTrue();
  }

  @Test
  void anyOrderOfArrivalLeavesTheLastReplacementAndTheAppendsSince() {
    Random random = new Random(1);
    for (int history = 0; history < 500; history++) {
      List<WriteMode> modes =
          Stream.generate(
                  () -> random.nextBoolean() ? WriteMode.APPEND : WriteMode.OVERWRITE_PARTITIONS)
              .limit(6)
              .toList();
      List<Integer> arrivals =
          new ArrayList<>(IntStream.range(0, 12).mapToObj(n -> n % 6).toList());
      Collections.shuffle(arrivals, random);
      PartitionWatermarks watermarks = PartitionWatermarks.NONE;
      FileLedger files = FileLedger.EMPTY;

      for (int export : arrivals) {
        FileLedger before = files;
        Ordering ordering = Ordering.of(at(export), modes.get(export), 0, watermarks);
        Map<String, FileLedger.Entry> own =
            Map.of("file" + export, new FileLedger.Entry(at(export), new FileLedger.Size(1, 1, 0)));
        files = ordering.surviving(() -> before).plus(ordering.isSuperseded() ? Map.of() : own);
        watermarks = ordering.watermarks();
      }

      int first = Math.max(0, modes.lastIndexOf(WriteMode.OVERWRITE_PARTITIONS));
      assertThat(files.files().keySet())
          .as("%s in the order %s", modes, arrivals)
          .containsExactlyElementsOf(IntStream.range(first, 6).mapToObj(n -> "file" + n).toList());
    }
  }

  private static PartitionWatermarks watermarks(int epoch, Integer replaced, Integer appended) {
    return new PartitionWatermarks(epoch, at(replaced), at(appended), null);
  }

  private static ExportVersion at(Integer second) {
    return second == null
        ? null
        : new ExportVersion(
            Instant.ofEpochSecond(second), Instant.EPOCH, "s3://lake/_manifest.json");
  }
}
