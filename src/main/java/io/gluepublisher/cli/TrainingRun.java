package io.gluepublisher.cli;

import io.gluepublisher.aws.priming.MemoryAws;
import io.gluepublisher.aws.priming.SampleExport;
import io.gluepublisher.aws.priming.StandIn;
import io.gluepublisher.common.BoundedExecutor;
import io.gluepublisher.common.TimeSource;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.Map;

/**
 * Runs the usual commands with no call to AWS, so that Java can list the classes for a class-data
 * archive.
 */
public final class TrainingRun {
  private TrainingRun() {}

  public static void main(String[] arguments) throws GeneralSecurityException, IOException {
    Terminal silent = new Terminal(new PrintWriter(Writer.nullWriter()), false);
    int status;
    MemoryAws aws = new MemoryAws();
    try (StandIn server = new StandIn(aws)) {
      String manifest =
          new SampleExport(aws, "export")
              .table("orders", "part", 4, SampleExport.parquet(6, 1))
              .store(Instant.EPOCH);
      CommandRunner runner =
          new CommandRunner(
              server.clients(),
              new BoundedExecutor(2),
              TimeSource.SYSTEM,
              Map.of(),
              silent,
              silent);
      runner.run("--help");
      status = Math.max(runner.run("plan", manifest), runner.run("publish", manifest, "--json"));
    }
    System.exit(status);
  }
}
