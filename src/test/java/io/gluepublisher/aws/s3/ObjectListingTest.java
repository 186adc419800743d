package io.gluepublisher.aws.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.gluepublisher.common.BoundedExecutor;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.fixtures.PublisherFixture;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;

class ObjectListingTest {
  private static final S3Uri FOLDER = new S3Uri("lake", "t/");

  private final PublisherFixture lake = new PublisherFixture();
  private final S3Storage storage = lake.context("").storage();

  @Test
  void expectedKeysNeverChangeWhatIsListed() {
    // U+FF5E sorts after an emoji in Java, and before it in S3.
    List<String> initials = List.of("a", "b/", "\uFF5E", "\uD83D\uDE00");
    BoundedExecutor executor = new BoundedExecutor(4);
    for (int seed = 0; seed < 12; seed++) {
      Random random = new Random(seed);
      S3Uri folder = new S3Uri("lake", seed + "/");
      int storedPercent = List.of(5, 60, 100).get(seed % 3);
      int expectedPercent = List.of(0, 40, 90, 100).get(seed % 4);
      List<S3Uri> expected =
          new ArrayList<>(List.of(new S3Uri("lake", "z"), new S3Uri("other", seed + "/b")));
      for (int n = 0; n < 7000; n++) {
        S3Uri uri = folder.child(initials.get(random.nextInt(4)) + n);
        if (random.nextInt(100) < storedPercent) {
          lake.s3.put(uri.toString(), "x");
        }
        if (random.nextInt(100) < expectedPercent) {
          expected.add(uri);
        }
      }
      lake.s3.pageSize(List.of(1000, 170).get(random.nextInt(2)));

      assertThat(storage.listing(folder).all(expected, executor))
          .as("seed %d", seed)
          .isEqualTo(storage.list(folder));
    }
  }

  @Test
  void noPageOfExpectedKeysWaitsForAnother() {
    List<S3Uri> files = store(FOLDER, "f", 5500);

    assertThat(storage.listing(FOLDER).all(files, BoundedExecutor.SAME_THREAD)).hasSize(5500);

    assertThat(lake.calls.requests(ListObjectsV2Request.class))
        .hasSize(6)
        .allMatch(request -> request.continuationToken() == null);
  }

  @Test
  void aShortListingIsOneCallThoughMoreWasExpected() {
    lake.s3.put("s3://lake/t/f1", "x");
    List<S3Uri> files = IntStream.range(0, 5500).mapToObj(n -> FOLDER.child("f" + n)).toList();

    assertThat(storage.listing(FOLDER).all(files, BoundedExecutor.SAME_THREAD)).hasSize(1);

    assertThat(lake.calls.requests(ListObjectsV2Request.class)).hasSize(1);
  }

  private List<S3Uri> store(S3Uri folder, String initial, int count) {
    List<S3Uri> files = IntStream.range(0, count).mapToObj(n -> folder.child(initial + n)).toList();
    files.forEach(file -> lake.s3.put(file.toString(), "x"));
    return files;
  }

  @Test
  void rangesAreFetchedAtTheSameTime() {
    List<S3Uri> files = store(FOLDER, "f", 2500);
    CyclicBarrier bothRanges = new CyclicBarrier(2);
    lake.calls.before(
        call -> {
          if (call.request() instanceof ListObjectsV2Request request
              && request.startAfter() != null) {
            assertThatCode(() -> bothRanges.await(1, TimeUnit.MINUTES)).doesNotThrowAnyException();
          }
        });

    assertThat(storage.listing(FOLDER).all(files, new BoundedExecutor(2))).hasSize(2500);
    assertThat(lake.calls.all()).hasSize(3);
  }

  @Test
  void aPageMayEndAmongKeysThatJavaSortsEarlier() {
    List<S3Uri> files = new ArrayList<>(store(FOLDER, "\uFF5E", 950));
    files.addAll(store(FOLDER, "\uD83D\uDE00", 2100));

    assertThat(storage.listing(FOLDER).all(files, BoundedExecutor.SAME_THREAD))
        .isEqualTo(storage.list(FOLDER));
  }

  @Test
  void manyUnexpectedKeysDoNotDelayTheFirstObjects() {
    store(FOLDER, "a", 9000);
    List<S3Uri> expected = store(FOLDER, "z", 1000);
    ObjectListing listing = storage.listing(FOLDER);
    listing.next(1);

    listing.fetchRanges(expected, BoundedExecutor.SAME_THREAD);

    assertThat(listing.next(1)).hasSize(3000);
    assertThat(lake.calls.all()).hasSize(5);
    assertThat(listing.next(Integer.MAX_VALUE)).hasSize(6000).doesNotHaveDuplicates();
  }

  @Test
  void aDirectoryBucketIsListedPageByPage() {
    S3Uri folder = new S3Uri("lake--use1-az4--x-s3", "t/");
    List<S3Uri> files = store(folder, "f", 3000);

    assertThat(storage.listing(folder).all(files, BoundedExecutor.SAME_THREAD)).hasSize(3000);
    assertThat(storage.find(folder, files.subList(5, 7))).hasSize(2);
  }
}
