package io.gluepublisher.lambda;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.aws.clients.PrimingClients;
import io.gluepublisher.common.BoundedExecutor;
import io.gluepublisher.common.Deadline;
import io.gluepublisher.common.Json;
import io.gluepublisher.common.TimeSource;
import io.gluepublisher.config.SettingValues;
import io.gluepublisher.operation.RunContext;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Map;
import java.util.Set;

/** Runs the function's code before the SnapStart snapshot, so that restores start warm. */
final class Priming {
  /** Enough for the JIT to compile the code that runs once for each file. */
  private static final int ROUNDS = 10;

  private Priming() {}

  /** An on-demand cold start skips priming, because a caller is waiting. */
  static boolean isWorthwhile(Map<String, String> environment) {
    return Set.of("snap-start", "provisioned-concurrency")
        .contains(environment.getOrDefault("AWS_LAMBDA_INITIALIZATION_TYPE", ""));
  }

  /** It uses no credential, socket or worker thread, so none of them ends up in the snapshot. */
  static JsonNode run() {
    PrimingClients clients = new PrimingClients();
    SettingValues defaults = SettingValues.NONE;
    Deadline never = Deadline.none(TimeSource.SYSTEM);
    PrintStream log = new PrintStream(OutputStream.nullOutputStream(), false, UTF_8);
    byte[] event =
        Json.text(Json.object().put("manifest", PrimingClients.MANIFEST)).getBytes(UTF_8);
    JsonNode result = Json.object();
    for (int round = 0; round < ROUNDS; round++) {
      result =
          new Invocation(
                  settings -> new RunContext(clients, BoundedExecutor.SAME_THREAD, settings, never),
                  defaults,
                  never,
                  log,
                  "priming",
                  "priming")
              .answer(event);
    }
    return result;
  }
}
