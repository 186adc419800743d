package io.gluepublisher.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gluepublisher.aws.clients.SdkClientFactory;
import io.gluepublisher.common.BoundedExecutor;
import io.gluepublisher.common.TimeSource;
import io.gluepublisher.operation.publish.ExportPublisher;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** The jar's entry point. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    boolean isTerminal = picocli.CommandLine.Help.Ansi.AUTO.enabled();
    Terminal out = new Terminal(new PrintWriter(System.out, true, UTF_8), isTerminal);
    Terminal err =
        new Terminal(new PrintWriter(System.err, true, UTF_8), isTerminal && stderrIsDevice());
    Map<String, String> env = System.getenv();
    BoundedExecutor executor = new BoundedExecutor(ExportPublisher.THREADS);
    CommandRunner runner =
        new CommandRunner(new SdkClientFactory(env), executor, TimeSource.SYSTEM, env, out, err);
    System.exit(runner.run(arguments));
  }

  /** Java's console check covers only stdin and stdout, and stderr is often redirected. */
  private static boolean stderrIsDevice() {
    try {
      Path target = Path.of("/dev/stderr").toRealPath();
      return target.startsWith("/dev") && !Files.isRegularFile(target);
    } catch (IOException e) {
      return false;
    }
  }
}
