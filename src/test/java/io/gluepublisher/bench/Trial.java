package io.gluepublisher.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.aws.priming.MemoryAws;
import io.gluepublisher.aws.priming.SampleExport;
import io.gluepublisher.common.Json;
import io.gluepublisher.common.Lists;
import io.gluepublisher.common.TimeSource;
import io.gluepublisher.config.Setting;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * One timing of a workload in each way, on a server of its own. Each publish is checked in the
 * catalog afterwards.
 */
final class Trial {
  private static final String DATABASE = "sales";

  private final Workload workload;
  private final SlowAws aws;
  private final byte[] file;
  private final Map<String, String> environment = new HashMap<>();
  private int exports;
  private int partitions;

  /** What is stored for one publish: a manifest, or a stream's files. */
  private record Input(List<String> uris, JsonNode event) {}

  private interface Publisher {
    double secondsFor(Input input) throws Exception;
  }

  Trial(Workload workload, SlowAws aws) throws IOException, InterruptedException {
    this.workload = workload;
    this.aws = aws;
    this.file = peer(List.of("file", "" + workload.columns(), "" + workload.rowGroups()));
    this.partitions = workload.isPartitioned() ? workload.files() : 0;
    environment.put(Setting.METADATA_LOCATION.variable(), MemoryAws.BUCKET + "metadata/");
    environment.put(
        Setting.TABLE_FORMAT.variable(),
        workload.kind() == Workload.Kind.ICEBERG ? "iceberg" : "auto");
    if (workload.kind() == Workload.Kind.STREAM) {
      String routes =
          "version: 1\nroutes: {all: {location: '"
              + MemoryAws.BUCKET
              + "exports/', publish_on_files: true}}";
      environment.put(
          Setting.CONFIG.variable(), aws.memory.put("routes.yaml", routes.getBytes(UTF_8)));
    }
  }

  Figures run() throws Exception {
    if (workload.updates()) {
      try (FunctionProcess function = new FunctionProcess(aws, environment)) {
        function.invoke(SampleExport.eventOf(nextExport()));
      }
    }
    double cold;
    double warm;
    double primed;
    int calls;
    long megabytes;
    long start = System.nanoTime();
    try (FunctionProcess function = new FunctionProcess(aws, environment)) {
      cold = secondsSince(start) + time(function);
      warm = time(function);
      calls = aws.calls.get();
      megabytes = function.peakMemory();
    }
    environment.put("AWS_LAMBDA_INITIALIZATION_TYPE", "snap-start");
    try (FunctionProcess function = new FunctionProcess(aws, environment)) {
      // The compiler's queue empties, as it does while Lambda takes the snapshot.
      TimeSource.SYSTEM.sleep(Duration.ofSeconds(2));
      primed = time(function);
    }
    String command = workload.kind().name().toLowerCase(Locale.ROOT);
    double peer =
        time(
            input ->
                Double.parseDouble(
                    new String(peer(Lists.concat(List.of(command), input.uris)), UTF_8)));
    return new Figures(workload.name(), cold, primed, warm, peer, calls, megabytes);
  }

  private double time(FunctionProcess function) throws Exception {
    return time(
        input -> {
          long start = System.nanoTime();
          function.invoke(input.event);
          return secondsSince(start);
        });
  }

  private double time(Publisher publisher) throws Exception {
    if (!workload.updates()) {
      aws.memory.glue("DeleteDatabase", Json.object().put("Name", DATABASE));
    }
    Input input = workload.kind() == Workload.Kind.STREAM ? nextBatch() : inputOf(nextExport());
    aws.calls.set(0);
    double seconds = publisher.secondsFor(input);
    if (!aws.partitionsIn(DATABASE).equals(Collections.nCopies(workload.tables(), partitions))) {
      throw new IllegalStateException(
          workload.name()
              + " left the tables with these partitions: "
              + aws.partitionsIn(DATABASE));
    }
    return seconds;
  }

  private static Input inputOf(String manifest) {
    return new Input(List.of(manifest), SampleExport.eventOf(manifest));
  }

  private String nextExport() {
    SampleExport export = new SampleExport(aws.memory, "exports/run" + ++exports);
    for (int n = 0; n < workload.tables(); n++) {
      export.table("t" + n, workload.isPartitioned() ? "d" : null, workload.files(), file);
    }
    return export.store(Instant.parse("2025-12-01T00:00:00Z").plus(Duration.ofDays(exports)));
  }

  private Input nextBatch() {
    int first = partitions;
    partitions += 10;
    List<String> files =
        IntStream.range(0, 100)
            .mapToObj(
                n ->
                    aws.memory.put(
                        "exports/run1/sales/t0/d=" + (first + n % 10) + "/" + n + ".parquet", file))
            .toList();
    return new Input(files, SampleExport.batchOf(files));
  }

  private byte[] peer(List<String> arguments) throws IOException, InterruptedException {
    Process process =
        aws.process(Lists.concat(List.of("scripts/python", "--peer", "scripts/peer.py"), arguments))
            .start();
    byte[] output = process.getInputStream().readAllBytes();
    if (process.waitFor() != 0) {
      throw new IllegalStateException("the peer has failed");
    }
    return output;
  }

  private static double secondsSince(long start) {
    return (System.nanoTime() - start) / 1e9;
  }
}
