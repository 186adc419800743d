package io.gluepublisher.lambda;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.aws.clients.ClientFactory;
import io.gluepublisher.aws.priming.MemoryAws;
import io.gluepublisher.aws.priming.SampleExport;
import io.gluepublisher.aws.priming.StandIn;
import io.gluepublisher.common.BoundedExecutor;
import io.gluepublisher.common.Deadline;
import io.gluepublisher.common.Json;
import io.gluepublisher.common.TimeSource;
import io.gluepublisher.config.Setting;
import io.gluepublisher.config.SettingValues;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.error.UnexpectedErrors;
import io.gluepublisher.operation.RoutesCache;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.operation.publish.ExportPublisher;
import io.gluepublisher.schema.TableFormat;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Publishes two nights' exports on a {@link StandIn} before SnapStart takes its snapshot, so that a
 * restored function has its code loaded and compiled. The clients, threads and connections are its
 * own, and are closed: the function's are first made after the restore.
 */
final class Priming {
  /** Lambda gives such a start at least 130 seconds. */
  private static final Duration LIMIT = Duration.ofSeconds(60);

  /** Java compiles a method once it has run some 200 times. */
  private static final int MANY = 250;

  /** The settings that would lead elsewhere, or leave the samples out. */
  private static final List<Setting> UNSET =
      List.of(
          Setting.AUTH_FILE,
          Setting.AUTH_SECRET,
          Setting.PUBLISH_TARGET,
          Setting.TARGET_STORAGE_ID,
          Setting.SOURCE_SCHEMA_NAME,
          Setting.INCLUDE,
          Setting.EXCLUDE,
          Setting.EXCLUDE_FILES,
          Setting.EXCLUDE_COLUMNS,
          Setting.PATH_PATTERN,
          Setting.SHARD,
          Setting.DRY_RUN);

  private static final String ROUTES =
      """
      version: 1
      routes:
        nightly:
          location: %1$sexports/
        stream:
          location: %1$sexports/stream/
          publish_on_files: true
          publish_schema_pattern: stream
          publish_table_pattern: "{table}"
          latest_schema_pattern: ""
      """
          .formatted(MemoryAws.BUCKET);

  private final MemoryAws aws;
  private final BoundedExecutor executor;
  private final ClientFactory clients;
  private final SettingValues settings;
  private final Deadline deadline = Deadline.after(TimeSource.SYSTEM, LIMIT);
  private final List<JsonNode> results = new ArrayList<>();
  private final List<PublishException> faults = new ArrayList<>();

  private Priming(
      MemoryAws aws,
      ClientFactory clients,
      BoundedExecutor executor,
      Map<String, String> environment) {
    this.aws = aws;
    this.executor = executor;
    this.clients = clients;
    Map<String, String> own = new HashMap<>(environment);
    UNSET.forEach(setting -> own.remove(setting.variable()));
    own.put(Setting.ALLOWED_LOCATIONS.variable(), MemoryAws.BUCKET + "exports/");
    own.put(Setting.METADATA_LOCATION.variable(), MemoryAws.BUCKET + "metadata/");

    own.computeIfPresent(
        Setting.CONFIG.variable(),
        (name, file) -> file.isBlank() ? null : aws.put("routes.yaml", ROUTES.getBytes(UTF_8)));
    this.settings = SettingValues.fromEnvironment(own);
  }

  /** An on-demand cold start skips priming, because a caller is waiting. */
  static boolean isWorthwhile(Map<String, String> environment) {
    return Set.of("snap-start", "provisioned-concurrency")
        .contains(environment.getOrDefault("AWS_LAMBDA_INITIALIZATION_TYPE", ""));
  }

  /** Gives each publish's result or, once all have been tried, throws the first fault. */
  static List<JsonNode> run(Map<String, String> environment) {
    MemoryAws aws = new MemoryAws();
    try (StandIn server = new StandIn(aws);
        BoundedExecutor executor = new BoundedExecutor(ExportPublisher.THREADS)) {
      Priming priming = new Priming(aws, server.clients(), executor, environment);
      priming.night(1);
      priming.night(2);
      if (!priming.faults.isEmpty()) {
        throw priming.faults.get(0);
      }
      return priming.results;
    } catch (GeneralSecurityException | IOException e) {
      throw UnexpectedErrors.wrap(e);
    }
  }

  private void night(int day) {
    Instant time = Instant.parse("2025-12-01T00:00:00Z").plus(Duration.ofDays(day));
    byte[] narrow = SampleExport.parquet(12, 1);
    SampleExport usual =
        new SampleExport(aws, "exports/" + day + "/usual")
            .table("partitioned", "part", 2 * MANY, narrow)
            .table("wide", null, 20, SampleExport.parquet(200, 10));
    IntStream.range(0, MANY).forEach(n -> usual.table("table_" + n, null, 2, narrow));
    invoke(SampleExport.eventOf(usual.store(time)));
    // A route or a caller can choose these, whatever the deployment's format is.
    for (TableFormat format : List.of(TableFormat.SYMLINK, TableFormat.ICEBERG)) {
      SampleExport other =
          new SampleExport(aws, "exports/" + day + "/" + format)
              .table(format + "_plain", null, MANY, narrow)
              .table(format + "_partitioned", "part", MANY / 2, narrow);
      invoke(
          Json.object()
              .put("manifest", other.store(time))
              .put(Setting.TABLE_FORMAT.toString(), format.toString()));
    }
    if (settings.tree().has(Setting.CONFIG.toString())) {
      invoke(
          SampleExport.batchOf(
              IntStream.range(0, MANY / 2)
                  .mapToObj(n -> aws.put("exports/stream/clicks/part=" + n + "/" + day, narrow))
                  .toList()));
    }
  }

  private void invoke(JsonNode event) {
    PrintStream log = new PrintStream(OutputStream.nullOutputStream(), false, UTF_8);
    RoutesCache routes = new RoutesCache();
    Invocation invocation =
        new Invocation(
            given ->
                new RunContext(clients, executor, given, deadline).inFunction("priming", routes),
            settings,
            deadline,
            log,
            "priming",
            "priming");
    UnexpectedErrors.faultOf(() -> results.add(invocation.answer(Json.text(event).getBytes(UTF_8))))
        .ifPresent(faults::add);
  }
}
