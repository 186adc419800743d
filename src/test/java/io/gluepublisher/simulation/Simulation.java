package io.gluepublisher.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.common.Deadline;
import io.gluepublisher.common.Json;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.config.SettingValues;
import io.gluepublisher.config.Settings;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.error.RetryLaterException;
import io.gluepublisher.fixtures.LambdaContext;
import io.gluepublisher.fixtures.PublisherFixture;
import io.gluepublisher.format.FolderListings;
import io.gluepublisher.format.TableFormats;
import io.gluepublisher.lambda.HandlerFactory;
import io.gluepublisher.lambda.PublishHandler;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.operation.rollback.RollbackOperation;
import io.gluepublisher.report.Outcome;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.state.HistoryEntry;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import software.amazon.awssdk.services.glue.model.Column;
import software.amazon.awssdk.services.glue.model.Partition;

/**
 * One seeded history: several functions deliver a series of exports, in any order, until all have
 * succeeded. In half of the histories operators roll some back meanwhile, and then all are
 * delivered again.
 */
final class Simulation {
  private static final String TABLE = "sales.orders";
  private static final int MAX_DELIVERIES = 500;
  private static final PrintStream NO_LOG =
      new PrintStream(OutputStream.nullOutputStream(), false, UTF_8);

  private final PublisherFixture lake = new PublisherFixture();
  private final Random random;
  private final String format;
  private final ExportSeries exports;
  private final Actors time;
  private final boolean hasRollbacks;
  private final Map<String, Integer> counts;
  private final Set<String> rolledBack = ConcurrentHashMap.newKeySet();
  private final List<String> delivered = new CopyOnWriteArrayList<>();
  private final FaultInjector faults;
  private final List<String> waiting = new ArrayList<>();
  private int deliveries;

  /** Counts each kind of fault in {@code faultCounts}. */
  Simulation(long seed, List<String> formats, Map<String, Integer> faultCounts) {
    random = new Random(new SplittableRandom(seed).nextLong());
    format = formats.get(random.nextInt(formats.size()));
    lake.s3.addBucket("meta");
    lake.environment.putAll(
        Map.of(
            "GLUE_PUBLISHER_TABLE_FORMAT",
            format,
            "GLUE_PUBLISHER_METADATA_LOCATION",
            "s3://meta/"));
    // Every append's files are stored before the first export is delivered.
    lake.environment.put("GLUE_PUBLISHER_MUTE_WARNINGS", "LATER_FILE");
    lake.glue.pageSize(random.nextBoolean() ? 1000 : 3);
    hasRollbacks = random.nextBoolean();
    counts = faultCounts;
    exports = new ExportSeries(lake, random, format, hasRollbacks);
    time =
        random.nextInt(10) == 0
            ? new ConcurrentActors(lake.clock)
            : new Scheduler(lake.clock, random);
    faults = new FaultInjector(lake, time, random, faultCounts);
  }

  void run() {
    exports.manifests.forEach(
        uri -> waiting.addAll(Collections.nCopies(1 + random.nextInt(2), uri)));
    if (!hasRollbacks || random.nextBoolean()) {
      Collections.shuffle(waiting, random);
    }
    for (int operators = hasRollbacks ? 1 + random.nextInt(2) : 0; operators > 0; operators--) {
      time.start(Duration.ofMillis(random.nextInt(3000)), this::operate);
    }
    for (int functions = 2 + random.nextInt(3); functions > 0; functions--) {
      time.start(Duration.ofMillis(random.nextInt(500)), this::serve);
    }
    time.run();
    faults.clear();
    if (hasRollbacks) {
      // A run that died may still hold the lease.
      lake.clock.sleep(Duration.ofMinutes(1));
      Collections.shuffle(exports.manifests, random);
      exports.manifests.forEach(lake::publish);
    }
    counts.merge(
        time instanceof ConcurrentActors ? "histories on real threads" : "scheduled histories",
        1,
        Integer::sum);
    counts.merge("rollbacks", rolledBack.size(), Integer::sum);
    checkRows();
    checkColumns();
    checkReplays();
  }

  private void serve() {
    PublishHandler handler =
        HandlerFactory.on(lake, time.executor(), time, lake.environment, NO_LOG);
    for (String uri = next(); uri != null && !time.hasFailed(); uri = next()) {
      if (deliver(handler, uri)) {
        delivered.add(uri);
        time.sleep(Duration.ofMillis(hasRollbacks ? random.nextInt(2000) : 0));
      } else {
        time.sleep(Duration.ofMillis(random.nextInt(5000)));
        deliverLater(uri);
      }
    }
  }

  private synchronized String next() {
    assertThat(++deliveries)
        .as("deliveries, with %s still waiting", waiting)
        .isLessThan(MAX_DELIVERIES);
    return waiting.isEmpty() ? null : waiting.remove(0);
  }

  private synchronized void deliverLater(String uri) {
    waiting.add(random.nextInt(waiting.size() + 1), uri);
  }

  /**
   * Takes back some exports, most often the one delivered last, and tries again until it has an
   * answer.
   */
  private void operate() {
    for (int turns = 2 + random.nextInt(6); turns > 0 && !time.hasFailed(); turns--) {
      time.sleep(Duration.ofMillis(random.nextInt(1500)));
      List<String> known =
          Stream.concat(exports.manifests.stream(), delivered.stream())
              .filter(uri -> !rolledBack.contains(uri))
              .toList();
      String uri =
          known.get(random.nextBoolean() ? known.size() - 1 : random.nextInt(known.size()));
      while (!rollBack(uri) && !time.hasFailed()) {
        time.sleep(Duration.ofMillis(random.nextInt(60_000)));
      }
    }
  }

  private boolean rollBack(String uri) {
    faults.invocationStarts(Duration.ofDays(1));
    Settings settings =
        new Settings(SettingValues.fromEnvironment(lake.environment), TableFormats.names());
    try {
      RunContext context = new RunContext(lake, time.executor(), settings, Deadline.none(time));
      TableName name = new TableName("sales", "orders");
      RollbackOperation rollback =
          new RollbackOperation(
              context, name, S3Uri.parse(uri).orElseThrow(), new FolderListings());
      if (context.transaction(name).run(rollback, false).outcome() != Outcome.SKIPPED) {
        rolledBack.add(uri);
      }
      return true;
    } catch (RetryLaterException | FaultInjector.ProcessKilled e) {
      return false;
    } catch (ExportRejectedException e) {
      // No file is ever deleted or rewritten here, so these are the only good reasons.
      assertThat(e.getMessage())
          .containsAnyOf(
              "there is no such table",
              "the table's first export",
              "has been followed by",
              "history does not reach");
      return true;
    }
  }

  private boolean deliver(PublishHandler handler, String uri) {
    Duration timeout = Duration.ofSeconds(random.nextInt(5) == 0 ? 15 : 900);
    faults.invocationStarts(timeout);
    try {
      byte[] event = Json.object().put("manifest", uri).toString().getBytes(UTF_8);
      handler.handleRequest(
          new ByteArrayInputStream(event),
          OutputStream.nullOutputStream(),
          new LambdaContext(timeout));
      return true;
    } catch (RetryLaterException | FaultInjector.ProcessKilled e) {
      return false;
    } catch (ExportRejectedException e) {
      // These wait for the export that brought the folder or changed the keys.
      boolean isEarly =
          (Set.of(ErrorCode.LAYOUT_INVALID, ErrorCode.MISREAD_REFUSED).contains(e.code())
                  && format.equals("hive"))
              || (e.code() == ErrorCode.SCHEMA_CONFLICT && exports.changesKeys);
      if (!isEarly) {
        throw e;
      }
      return false;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void checkRows() {
    assertThat(lake.visibleFiles(TABLE))
        .as("the files of the %s table", format)
        .isEqualTo(exports.rows(rolledBack));
    String rows =
        Long.toString(
            exports.rows(rolledBack).stream()
                .mapToLong(uri -> exports.files.get(uri).rows())
                .sum());
    assertThat(lake.table(TABLE).parameters().getOrDefault("numRows", rows))
        .as("numRows")
        .isEqualTo(rows);
    for (Partition partition : lake.partitions(TABLE)) {
      String folder = "=" + partition.values().get(0) + "/";
      String own =
          Long.toString(
              exports.rows(rolledBack).stream()
                  .filter(uri -> uri.contains(folder))
                  .mapToLong(uri -> exports.files.get(uri).rows())
                  .sum());
      assertThat(partition.parameters().getOrDefault("numRows", own))
          .as("numRows of %s", folder)
          .isEqualTo(own)
          .isNotEqualTo("0");
    }
  }

  private void checkColumns() {
    List<Column> columns = lake.table(TABLE).storageDescriptor().columns();
    List<String> names =
        columns.stream()
            .map(Column::name)
            .filter(name -> !List.of("d", "e").contains(name))
            .toList();
    List<ExportSeries.ModelFile> visible =
        exports.rows(rolledBack).stream().map(exports.files::get).toList();
    visible.forEach(file -> assertThat(names).as("columns").containsAll(file.columns()));
    // An append that is taken out from among others leaves no record of which columns it alone kept
    // alive.
    if (!exports.hasTies
        && lake.published(TABLE)
            .history()
            .last(entry -> entry.status() == HistoryEntry.Status.REMOVED)
            .isEmpty()) {
      assertThat(exports.columns(rolledBack)).as("the model's columns").containsAll(names);
    }
    Column note =
        columns.stream().filter(column -> column.name().equals("note")).findFirst().orElseThrow();
    if (visible.stream().anyMatch(ExportSeries.ModelFile::noteIsTyped)) {
      assertThat(note.type()).isEqualTo(exports.noteIsText ? "string" : "bigint");
    }
    lake.partitions(TABLE)
        .forEach(
            partition ->
                assertThat(partition.storageDescriptor().columns())
                    .as("columns of %s", partition.values())
                    .contains(note));
  }

  private void checkReplays() {
    lake.calls.clear();
    for (String uri : exports.manifests) {
      assertThat(PublisherFixture.lines(lake.publish(uri), "warnings"))
          .as("the warnings of a replay")
          .allMatch(warning -> warning.startsWith("ROLLED_BACK") && rolledBack.contains(uri));
    }
    assertThat(lake.calls.writes()).as("the writes of replays").isEmpty();
  }
}
