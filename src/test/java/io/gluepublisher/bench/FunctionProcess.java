package io.gluepublisher.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.common.Json;
import io.gluepublisher.fixtures.LambdaContext;
import io.gluepublisher.lambda.PublishHandler;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * The packaged handler in a JVM of its own, with Lambda's flags. An event is a line in, and its
 * result a line out.
 */
final class FunctionProcess implements AutoCloseable {
  private final Process process;

  /** Returns once the function has started. */
  FunctionProcess(SlowAws aws, Map<String, String> environment) throws IOException {
    ProcessBuilder builder =
        aws.process(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx1500m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                FunctionProcess.class.getName()));
    builder.environment().putAll(environment);
    process = builder.start();
    nextLine();
  }

  /** Fails if the function or any message of a batch does. */
  void invoke(JsonNode event) throws IOException, Json.Malformed {
    process.outputWriter(UTF_8).append(Json.text(event)).append('\n').flush();
    JsonNode result = Json.parse(nextLine());
    if (!result.path("batchItemFailures").isEmpty()) {
      throw new IllegalStateException(result.toString());
    }
  }

  private String nextLine() throws IOException {
    return requireNonNull(process.inputReader(UTF_8).readLine(), "the function has failed");
  }

  /** In megabytes; 0 where the system does not tell, as on macOS. */
  long peakMemory() throws IOException {
    Path status = Path.of("/proc/" + process.pid() + "/status");
    return Files.exists(status)
        ? Long.parseLong(Files.readString(status).replaceFirst("(?s).*VmHWM:\\s*(\\d+).*", "$1"))
            / 1024
        : 0;
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  public static void main(String[] arguments) throws IOException {
    PrintStream results = System.out;
    System.setOut(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8));
    PublishHandler handler = new PublishHandler();
    results.println("started");
    BufferedReader events = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String event = events.readLine(); event != null; event = events.readLine()) {
      handler.handleRequest(
          new ByteArrayInputStream(event.getBytes(UTF_8)),
          results,
          new LambdaContext(Duration.ofMinutes(15)));
      results.println();
    }
  }
}
