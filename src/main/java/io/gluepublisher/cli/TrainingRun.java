package io.gluepublisher.cli;

import io.gluepublisher.aws.clients.PrimingClients;
import io.gluepublisher.common.BoundedExecutor;
import io.gluepublisher.common.TimeSource;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.Map;

/**
 * Runs the usual commands with no call to AWS, so that Java can list the classes for a class-data
 * archive.
 */
public final class TrainingRun {
  private TrainingRun() {}

  public static void main(String[] arguments) {
    Terminal silent = new Terminal(new PrintWriter(Writer.nullWriter()), false);
    CommandRunner runner =
        new CommandRunner(
            new PrimingClients(),
            new BoundedExecutor(2),
            TimeSource.SYSTEM,
            Map.of(),
            silent,
            silent);
    runner.run("--help");
    System.exit(
        Math.max(
            runner.run("plan", PrimingClients.MANIFEST),
            runner.run("publish", PrimingClients.MANIFEST, "--json")));
  }
}
