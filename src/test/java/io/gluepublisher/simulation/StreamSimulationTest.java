package io.gluepublisher.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.common.Json;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.fixtures.ExportWriter;
import io.gluepublisher.fixtures.LambdaContext;
import io.gluepublisher.fixtures.PublisherFixture;
import io.gluepublisher.lambda.HandlerFactory;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Files come and go while their events are lost, repeated and reordered, beside scans and crashes.
 * The table ends as its folder is.
 */
class StreamSimulationTest {
  private static final String TABLE = "web.clicks";
  private static final String ROOT = "s3://lake/web/clicks/";
  private static final String MAINTAIN = "{\"command\": \"maintain\"}";
  private static final Duration TIMEOUT = Duration.ofMinutes(15);

  private final PublisherFixture lake = new PublisherFixture();
  private final Random random = new Random();
  private final Scheduler time = new Scheduler(lake.clock, random);
  private FaultInjector faults;

  static IntStream seeds() {
    int first = Integer.getInteger("stream.first", 0);
    // In these, the scan that creates the table dies, and a stream commits before its retry.
    return IntStream.concat(
        IntStream.range(first, first + Integer.getInteger("stream.seeds", 240)),
        IntStream.of(2130, 2373));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void theTableEndsAsItsFolderIs(int seed) {
    random.setSeed(new SplittableRandom(seed).nextLong());
    lake.route(
        "location: s3://lake/web/, publish_on_files: true, scan: true, metadata_location: s3://meta/m/, table_format: "
            + List.of("hive", "symlink", "iceberg").get(seed % 3));
    lake.s3.put(ROOT + "d=0/first", ExportWriter.ids(1));
    boolean losesEvents = random.nextInt(3) == 0;
    faults = new FaultInjector(lake, time, random, new HashMap<>());
    time.start(Duration.ZERO, () -> write(losesEvents));
    for (int scans = random.nextInt(3); scans > 0; scans--) {
      time.start(Duration.ofMillis(random.nextInt(6000)), () -> deliver(MAINTAIN));
    }
    time.run();
    faults.clear();
    lake.clock.sleep(Duration.ofMinutes(2));

    // With every event delivered, no scan is needed.
    if (!losesEvents) {
      requireRightRows();
      assertThat(lake.published(TABLE).isUnfinished())
          .as("%s", lake.published(TABLE).state())
          .isFalse();
    }
    assertThat(lake.invoke(MAINTAIN, TIMEOUT).get("tables_with_problems").asInt()).isZero();
    requireRightRows();
    assertThat(lake.logged("fault")).isEmpty();
  }

  private void requireRightRows() {
    List<String> files = lake.s3.uris(ROOT);
    assertThat(lake.visibleFiles(TABLE)).isEqualTo(files);
    assertThat(lake.partitionValues(TABLE))
        .allMatch(value -> files.stream().anyMatch(file -> file.contains("d=" + value + "/")));
    assertThat(lake.published(TABLE).rows()).isIn(null, (long) files.size());
  }

  /** Few names, so that files are deleted and stored again. */
  private void write(boolean losesEvents) {
    List<String> queue = new ArrayList<>(List.of(ROOT + "d=0/first"));
    for (int changes = 4 + random.nextInt(16); changes > 0; changes--) {
      String file = ROOT + "d=" + random.nextInt(4) + "/" + random.nextInt(2);
      if (lake.s3.bytes(file).isPresent()) {
        lake.s3.remove(file);
      } else {
        lake.s3.put(file, ExportWriter.ids(1));
      }
      queue.addAll(
          Collections.nCopies(losesEvents ? random.nextInt(3) : 1 + random.nextInt(2), file));
      if (random.nextBoolean() || changes == 1) {
        Collections.shuffle(queue, random);
        List<String> batch =
            queue.subList(0, changes == 1 ? queue.size() : random.nextInt(queue.size() + 1));
        String event =
            batch.isEmpty() ? "{\"Records\": []}" : PublisherFixture.batchOf(batch).toString();
        time.start(Duration.ofMillis(random.nextInt(1500)), () -> deliver(event));
        batch.clear();
      }
      time.sleep(Duration.ofMillis(random.nextInt(700)));
    }
  }

  /** Until it has no fault, as SQS and the state machine do. */
  private void deliver(String event) {
    for (int attempt = 0; ; attempt++) {
      faults.invocationStarts(TIMEOUT);
      ByteArrayOutputStream reply = new ByteArrayOutputStream();
      String problem;
      try {
        HandlerFactory.on(
                lake,
                time.executor(),
                time,
                lake.environment,
                new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
            .handleRequest(
                new ByteArrayInputStream(event.getBytes(UTF_8)), reply, new LambdaContext(TIMEOUT));
        JsonNode result = Json.parse(reply.toByteArray());
        if (result.path("batchItemFailures").isEmpty()) {
          return;
        }
        problem = result.get("errors").toString();
      } catch (PublishException | FaultInjector.ProcessKilled | IOException | Json.Malformed e) {
        problem = e.toString();
      }
      assertThat(problem).doesNotContain("INTERNAL_ERROR");
      assertThat(attempt).as("attempts, the last with %s", problem).isLessThan(20);
      time.sleep(Duration.ofSeconds(1 + random.nextInt(60)));
    }
  }
}
