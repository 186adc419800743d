package io.gluepublisher.cli;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gluepublisher.aws.clients.ClientFactory;
import io.gluepublisher.cli.Terminal.Colour;
import io.gluepublisher.common.BoundedExecutor;
import io.gluepublisher.common.Deadline;
import io.gluepublisher.common.Json;
import io.gluepublisher.common.Lists;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.TimeSource;
import io.gluepublisher.config.Setting;
import io.gluepublisher.config.SettingValues;
import io.gluepublisher.config.Settings;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.error.UnexpectedErrors;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.operation.TableGlob;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.TypeConversionException;

/** Runs one command, and gives its exit code. */
record CommandRunner(
    ClientFactory clientFactory,
    BoundedExecutor executor,
    TimeSource clock,
    Map<String, String> environment,
    Terminal out,
    Terminal err) {
  /** As LakeXpress has them. */
  private static final Map<Setting, List<String>> ALIASES =
      Map.of(
          Setting.AUTH_FILE,
          List.of("-a", "--auth"),
          Setting.INCLUDE,
          List.of("-i"),
          Setting.EXCLUDE,
          List.of("-e"));

  int run(String... typed) {
    // LakeXpress's command line has flags and no command.
    boolean isLakeXpress =
        typed.length > 0
            && typed[0].startsWith("-")
            && Stream.of(typed).anyMatch(word -> word.matches("--publish_target(=.*)?"));
    String[] arguments =
        isLakeXpress
            ? Stream.concat(Stream.of("publish"), Stream.of(typed)).toArray(String[]::new)
            : typed;
    boolean asJson = List.of(arguments).contains("--json");
    Function<PublishException, ExitCode> onFault = fault -> print(CommandResult.of(fault), asJson);
    return UnexpectedErrors.catching(() -> parseAndRun(arguments), onFault).number;
  }

  static CommandLine commandLine() {
    CommandLine top = new CommandLine(new Main());
    for (CommandLine command : top.getSubcommands().values()) {
      for (Setting setting : command.<Subcommand>getCommand().settings()) {
        String[] names =
            Lists.plus(ALIASES.getOrDefault(setting, List.of()), "--" + setting)
                .toArray(String[]::new);
        OptionSpec.Builder option =
            OptionSpec.builder(names)
                .type(setting.isSwitch() ? boolean.class : String.class)
                .paramLabel(setting.label())
                .description(setting.description());
        command.getCommandSpec().addOption(option.build());
      }
      if (command.getCommand() instanceof ExportCommands.Publish) {
        LakeXpressExportFlags.addTo(command.getCommandSpec());
      }
    }
    // A value that starts with @ is a value, not a file of arguments.
    return top.setExpandAtFiles(false)
        .setUsageHelpLongOptionsMaxWidth(34)
        .registerConverter(S3Uri.class, CommandRunner::uriOf)
        .registerConverter(TableGlob.class, CommandRunner::globOf);
  }

  private static S3Uri uriOf(String text) {
    return S3Uri.parse(text)
        .orElseThrow(
            () ->
                new TypeConversionException(
                    "'" + text + "' is not a URI such as s3://bucket/path."));
  }

  private static TableGlob globOf(String text) {
    if (text.contains("://")) {
      throw new TypeConversionException(
          "this takes Glue's database.table, not a URI. To roll back all of an export's tables, give '*' --export URI.");
    }
    return new TableGlob(text);
  }

  private ExitCode parseAndRun(String... arguments) {
    CommandLine top = commandLine().setOut(out.out()).setErr(err.out());
    try {
      UsageErrors.requireTwoDashes(top, List.of(arguments));
      ParseResult parsed = top.parseArgs(arguments);
      if (CommandLine.printHelpIfRequested(parsed)) {
        return ExitCode.DONE;
      }
      if (!parsed.hasSubcommand()) {
        throw new ParameterException(
            top, "Name a command: " + String.join(", ", top.getSubcommands().keySet()) + ".");
      }
      Subcommand command = parsed.subcommand().commandSpec().commandLine().getCommand();
      LakeXpressExportFlags.notice(parsed.subcommand())
          .ifPresent(notice -> err.line(Colour.PLAIN, notice));
      return print(resultOf(command, parsed.subcommand()), command.json);
    } catch (ParameterException e) {
      String message = UsageErrors.explain(e);
      if (List.of(arguments).contains("--json")) {
        out.out()
            .println(
                Json.pretty(
                    CommandResult.of(ErrorCode.SETTING_INVALID.reject("%s", message)).json()));
      }
      err.line(Colour.RED, message);

      err.line(
          Colour.PLAIN, "See " + e.getCommandLine().getCommandSpec().qualifiedName() + " --help.");
      return ExitCode.USAGE_ERROR;
    }
  }

  private CommandResult resultOf(Subcommand command, ParseResult parsed) {
    ObjectNode flags = Json.object();
    for (Setting setting : command.settings()) {
      OptionSpec given = parsed.matchedOption("--" + setting);
      if (given != null) {
        flags.put(setting.toString(), String.valueOf(given.<Object>getValue()));
      }
    }
    flags.setAll(command.fixedSettings());
    Settings settings;
    try {
      settings = Settings.of(SettingValues.fromEnvironment(environment).withFlags(flags));
    } catch (PublishException e) {
      return command.failed(e, flags.path(Setting.DRY_RUN.toString()).asBoolean());
    }
    RunContext context = new RunContext(clientFactory, executor, settings, Deadline.none(clock));
    return UnexpectedErrors.catching(
        () -> command.run(context, err), fault -> command.failed(fault, settings.dryRun()));
  }

  private ExitCode print(CommandResult result, boolean asJson) {
    if (asJson) {
      out.out().println(Json.pretty(result.json()));
    } else {
      result.text().accept(out);
    }
    for (PublishException fault : result.errors()) {
      err.line(Colour.RED, requireNonNull(fault.getMessage()));
      fault.trace().forEach(line -> err.line(Colour.FAINT, "    " + line));
    }
    return result.exit();
  }
}
