package io.gluepublisher.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.gluepublisher.aws.clients.ClientFactory;
import io.gluepublisher.cli.Terminal.Colour;
import io.gluepublisher.common.BoundedExecutor;
import io.gluepublisher.common.Deadline;
import io.gluepublisher.common.Json;
import io.gluepublisher.common.TimeSource;
import io.gluepublisher.config.Setting;
import io.gluepublisher.config.SettingValues;
import io.gluepublisher.config.Settings;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.error.UnexpectedErrors;
import io.gluepublisher.format.TableFormats;
import io.gluepublisher.operation.RunContext;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** Runs one command, and gives its exit code. */
record CommandRunner(
    ClientFactory clientFactory,
    BoundedExecutor executor,
    TimeSource clock,
    Map<String, String> environment,
    Terminal out,
    Terminal err) {
  int run(String... arguments) {
    return UnexpectedErrors.catching(
            () -> parseAndRun(arguments),
            fault -> {
              printIfJson(fault, arguments);
              print(fault);
              return ExitCode.REJECTED;
            })
        .number;
  }

  private ExitCode parseAndRun(String... arguments) {
    CommandLine commandLine = CliSpec.build().setOut(out.out()).setErr(err.out());
    try {
      ParseResult parsed = commandLine.parseArgs(arguments);
      return CommandLine.printHelpIfRequested(parsed)
          ? ExitCode.DONE
          : run(CliSpec.argumentsOf(parsed));
    } catch (ParameterException e) {
      Optional<String> aboutExporting = LakeXpressExportFlags.explain(arguments);
      String message =
          aboutExporting.orElse(requireNonNullElse(e.getMessage(), "The arguments are invalid."));
      printIfJson(ErrorCode.SETTING_INVALID.reject("%s", message), arguments);
      err.line(Colour.RED, message);
      if (aboutExporting.isEmpty()) {
        UnmatchedArgumentException.printSuggestions(e, err.out());
      }
      err.line(
          Colour.PLAIN, "See " + e.getCommandLine().getCommandSpec().qualifiedName() + " --help.");
      return ExitCode.USAGE_ERROR;
    }
  }

  /** For arguments that could not be parsed. */
  private void printIfJson(PublishException fault, String... arguments) {
    if (List.of(arguments).contains(CommandOption.JSON.flag())) {
      out.out().println(Json.pretty(CommandResult.onlyErrors(fault)));
    }
  }

  private ExitCode run(CommandArguments call) {

    CommandResult result =
        UnexpectedErrors.catching(
            () -> resultOf(call),
            fault ->
                CommandResult.failed(
                    call, Boolean.parseBoolean(call.flags().get(Setting.DRY_RUN)), fault));
    if (call.has(CommandOption.JSON)) {
      out.out().println(Json.pretty(result.json()));
    } else {
      result.text().accept(out);
    }
    result.errors().forEach(this::print);
    return result.exit();
  }

  private CommandResult resultOf(CommandArguments call) {
    Settings settings =
        new Settings(
            SettingValues.fromEnvironment(environment).withFlags(call.flags()),
            TableFormats.names());
    RunContext context = new RunContext(clientFactory, executor, settings, Deadline.none(clock));
    ExportCommands exports = new ExportCommands(context, call, err);
    Supplier<TableCommands> tables = () -> new TableCommands(context.withDefaults(), call);
    return UnexpectedErrors.catching(
        () ->
            switch (call.command()) {
              case PUBLISH, PLAN -> exports.onUri(exports::publish);
              case CHECK -> exports.onUri(exports::check);
              case BACKFILL -> exports.onUri(exports::backfill);
              case MANIFEST -> exports.onUri(exports::manifest);
              case STATUS -> tables.get().status();
              case HISTORY -> tables.get().history();
              case PRUNE -> tables.get().prune();
              case ROLLBACK -> tables.get().rollback();
            },
        fault -> CommandResult.failed(call, settings.dryRun(), fault));
  }

  private void print(PublishException fault) {
    err.line(Colour.RED, requireNonNull(fault.getMessage()));
    fault.trace().forEach(line -> err.line(Colour.FAINT, "    " + line));
  }
}
