package io.gluepublisher.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.gluepublisher.aws.clients.SdkClientFactory;
import io.gluepublisher.common.BoundedExecutor;
import io.gluepublisher.common.TimeSource;
import io.gluepublisher.operation.publish.ExportPublisher;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;

/** The jar's entry point. */
@Command(
    name = "glue-publisher",
    description = "Publishes Parquet exports on S3 as tables in the AWS Glue Data Catalog.",
    mixinStandardHelpOptions = true,
    versionProvider = Main.class,
    usageHelpAutoWidth = true,
    synopsisSubcommandLabel = "COMMAND [URI | TABLES] [flags]",
    subcommands = {
      ExportCommands.Publish.class,
      ExportCommands.Plan.class,
      ExportCommands.Check.class,
      ExportCommands.PublishAll.class,
      ExportCommands.Manifest.class,
      TableCommands.ShowStatus.class,
      TableCommands.ShowHistory.class,
      TableCommands.TakeBack.class,
      TableCommands.Remove.class
    },
    footer = {
      "",
      "Examples:",
      "  glue-publisher plan s3://lake/nightly/_manifest.json",
      "  glue-publisher publish s3://lake/nightly/_manifest.json",
      "  glue-publisher status",
      "  glue-publisher publish --help",
      "",
      "Exit codes: 0 done, 1 rejected, 2 usage error, 3 found a problem, 75 try later."
    })
public final class Main implements IVersionProvider {
  Main() {}

  @Override
  public String[] getVersion() {
    return new String[] {
      "glue-publisher "
          + requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "(not packaged)")
    };
  }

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
