package io.gluepublisher.aws.s3;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.ErrorAssertions.assertRetryLater;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.fixtures.PublisherFixture;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.s3.model.DeleteObjectsRequest;

class BatchDeleteTest {
  private final PublisherFixture lake = new PublisherFixture();
  private final S3Storage storage = lake.context("").storage();

  private List<S3Uri> store(String bucket, Stream<String> keys) {
    List<S3Uri> objects = keys.map(key -> new S3Uri(bucket, key)).toList();
    objects.forEach(uri -> lake.s3.put(uri.toString(), "x"));
    return objects;
  }

  private List<S3Uri> store(int count) {
    return store("lake", IntStream.range(0, count).mapToObj(n -> "k" + n));
  }

  private List<Integer> batchSizes() {
    return lake.calls.requests(DeleteObjectsRequest.class).stream()
        .map(request -> request.delete().objects().size())
        .toList();
  }

  @Test
  void aCallTakesAThousandKeysOfOneBucket() {
    storage.delete(List.of());
    storage.delete(
        Stream.concat(store(2001).stream(), store("other", Stream.of("a", "b")).stream()).toList());

    assertThat(batchSizes()).containsExactlyInAnyOrder(1000, 1000, 1, 2);
    assertThat(lake.s3.uris("s3://lake/")).isEmpty();
    assertThat(lake.s3.uris("s3://other/")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"InternalError", "SlowDown"})
  void onlyTheFailedEntriesAreSentAgain(String code) {
    Set<String> failsOnce = new HashSet<>(Set.of("k1", "k3"));
    lake.s3.failDeletes(key -> failsOnce.remove(key) ? code : null);

    storage.delete(store(5));

    assertThat(batchSizes()).containsExactly(5, 2);
    assertThat(lake.s3.uris("s3://lake/")).isEmpty();
  }

  @Test
  void anEntryThatKeepsFailingIsReported() {
    lake.s3.failDeletes(key -> "InternalError");

    assertRetryLater(() -> storage.delete(store(1)), "AWS_UNAVAILABLE");
  }

  @Test
  void aRefusedEntryIsNamedAndStopsNoOther() {
    lake.s3.failDeletes(key -> key.equals("k7") ? "AccessDenied" : null);

    assertRejected(
        () -> storage.delete(store(1500)), "ACCESS_DENIED", "s3:DeleteObject", "s3://lake/k7");
    assertThat(lake.s3.uris("s3://lake/")).containsExactly("s3://lake/k7");
  }

  @Test
  void keysThatXmlCannotCarryAreDeletedAlone() {
    store("lake", Stream.of("a\nb"));

    storage.delete(store("lake", Stream.of("a\rb", "a\1", "a\uFFFF", "<é&>")));

    assertThat(batchSizes()).containsExactly(1);
    assertThat(lake.s3.uris("s3://lake/")).containsExactly("s3://lake/a\nb");
  }
}
