package io.gluepublisher.operation.publish;

import static java.util.stream.Collectors.toSet;

import io.gluepublisher.aws.glue.GlueDatabases;
import io.gluepublisher.common.Deadline;
import io.gluepublisher.common.Lists;
import io.gluepublisher.config.Settings;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.error.UnexpectedErrors;
import io.gluepublisher.format.FolderListings;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.report.Progress;
import io.gluepublisher.report.Provenance;
import io.gluepublisher.report.Report;
import io.gluepublisher.scan.TableListings;
import io.gluepublisher.schema.rules.Findings;
import io.gluepublisher.schema.rules.Rule;
import io.gluepublisher.source.export.Export;
import io.gluepublisher.source.export.ExportTable;
import io.gluepublisher.source.export.IgnoredObject;
import io.gluepublisher.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Publishes the tables of one export that has been read, under its route's settings. */
final class ExportRun {

  /** One table of the export under each of its names, which share its scan. */
  private record Table(
      TableSelector.Selected selected, TableScans scans, List<PublishOperation> names) {}

  private final RunContext context;
  private final Progress progress;
  private final Export export;
  private final Settings settings;
  private final List<TableSelector.Selected> own;
  private final GlueDatabases databases;
  private final PublishOperation.Shared shared;
  private final List<TableSelector.Selected> all;
  private final TableListings listings;

  ExportRun(RunContext context, Progress progress, Export export) {
    this.context = context;
    this.progress = progress;
    this.export = export;
    this.settings = context.settings();
    this.all = TableSelector.select(export, settings, context.allowedFor(export.uri()));
    this.own = TableSelector.inShard(all, settings);
    List<ExportTable> tables = own.stream().map(TableSelector.Selected::table).toList();
    this.listings = new TableListings(context.storage(), tables, context.allowedFor(export.uri()));
    this.databases = new GlueDatabases(context.glue(), settings.metadataLocation());
    this.shared =
        new PublishOperation.Shared(
            databases,
            new SharedLocations(requestsOf(all), databases),
            new EarlierCopies(context),
            new TaggedDatabases(context),
            new FolderListings());
  }

  private static List<TableRequest> requestsOf(List<TableSelector.Selected> tables) {
    return tables.stream().flatMap(table -> table.names().stream()).toList();
  }

  Report publish() {
    List<TableRequest> requests = requestsOf(own);
    progress.started(requests.size());
    List<Report> parts = new ArrayList<>();
    for (IgnoredObject ignored :
        Lists.concat(
            export.ignored(),
            TableSelector.mistakes(
                export, settings, requestsOf(all).stream().map(TableRequest::name).toList()))) {
      parts.add(progress.reported(Report.of(ignored)));
    }
    lookUpWhileListing(requests);
    if (settings.allOrNothing() && !settings.dryRun()) {
      List<Table> tables = own.stream().map(this::open).toList();
      List<Report> checks =
          inTime(tables, table -> check(table, "Under all_or_nothing, no table was written."));
      List<Report> refusals = Lists.without(checks, part -> part.errors().isEmpty());
      parts.addAll(refusals.isEmpty() ? inTime(tables, this::publish) : refusals);
      // The retry checks every table again, and must not start from nothing.
      if (parts.stream().anyMatch(part -> !part.errors().isEmpty())) {
        context.executor().forEach(tables, table -> table.scans.afterFault());
      }
    } else {
      // Opened one by one, so that a table that is done frees its memory.
      parts.addAll(inTime(own, selected -> checkAndPublish(open(selected))));
    }
    Report report = Report.of(parts);
    Set<TableName> done = requests.stream().map(TableRequest::name).collect(toSet());
    return export.isByHand()
        ? report
        : report.plus(
            new ExportEvents(context, progress, Provenance.of(export, settings))
                .sendIfPublished(
                    report,
                    Lists.without(requestsOf(all), request -> done.contains(request.name()))));
  }

  /**
   * The first tables' folders are listed while Glue answers. Footers wait, as a replay reads none.
   */
  private void lookUpWhileListing(List<TableRequest> requests) {
    List<Runnable> tasks = new ArrayList<>();
    List<TableName> wanted = requests.stream().map(TableRequest::name).toList();
    tasks.add(() -> databases.prefetch(wanted, context.executor()));
    tasks.addAll(settings.skipExisting() ? List.of() : listings.ahead());
    context.executor().forEach(tasks, Runnable::run);
  }

  private Table open(TableSelector.Selected selected) {
    TableScans scans = new TableScans(context, listings);
    return new Table(
        selected,
        scans,
        selected.names().stream()
            .map(request -> new PublishOperation(context, shared, scans, request))
            .toList());
  }

  /** Works on each table that the deadline leaves time for, and asks for a retry for the rest. */
  private <T> List<Report> inTime(List<T> tables, Function<T, Report> work) {
    Function<T, Optional<Report>> ifInTime =
        table -> context.deadline().isNear() ? Optional.empty() : Optional.of(work.apply(table));
    List<Report> parts = new ArrayList<>();
    context
        .executor()
        .map(tables, settings.jobs(), ifInTime)
        .forEach(done -> done.ifPresent(parts::add));
    if (parts.size() < tables.size()) {
      String rest = (tables.size() - parts.size()) + " tables of " + export.uri();
      parts.add(
          progress.reported(
              Report.of(Deadline.outOfTime().withSubject(rest).withManifest(export.uri()))));
    }
    return parts;
  }

  /** A bad export gets no dated copy, which would push a good one out. */
  private Report checkAndPublish(Table table) {
    Report refusal =
        table.names.size() > 1 && !settings.dryRun()
            ? check(table, "Neither of the table's names was written.")
            : Report.NONE;
    return refusal.errors().isEmpty() ? publish(table) : refusal;
  }

  private Report check(Table table, String consequence) {
    return untilFault(table, (name, steps) -> name.run(true), fault -> fault.withNote(consequence));
  }

  /** A table can be published and still fail, if its event cannot be sent. */
  private Report publish(Table table) {
    List<PublishOperation> committed = new ArrayList<>();
    BiConsumer<PublishOperation, List<Report>> publish =
        (name, steps) -> {
          Report done = name.run(settings.dryRun());
          steps.add(
              new Report(
                  done.tables().stream()
                      .map(result -> result.withWarnings(warningsOfExport()))
                      .toList(),
                  done.ignored(),
                  done.errors().stream().map(fault -> fault.withSubject(name.name())).toList()));
          committed.add(name);
          name.transaction().sendEvents();
        };
    Report report = untilFault(table, publish, fault -> fault);
    if (committed.size() == table.names.size()) {
      table.scans.afterCommit();
    }
    List<IgnoredObject> mistakes = table.scans.mistakes(table.selected.names().get(0));
    return mistakes.isEmpty()
        ? report
        : report.plus(progress.reported(new Report(List.of(), mistakes, List.of())));
  }

  /** Works on a table's names in turn, and stops at the first that fails. */
  private Report untilFault(
      Table table,
      BiConsumer<PublishOperation, List<Report>> work,
      UnaryOperator<PublishException> explain) {
    List<Report> steps = new ArrayList<>();
    for (PublishOperation name : table.names) {
      Optional<PublishException> fault = UnexpectedErrors.faultOf(() -> work.accept(name, steps));
      if (fault.isPresent()) {
        table.scans.afterFault();
        steps.add(
            Report.of(
                explain.apply(fault.get()).withSubject(name.name()).withManifest(export.uri())));
        break;
      }
    }
    return steps.isEmpty() ? Report.of(steps) : progress.reported(Report.of(steps));
  }

  /** Each table gets these, whatever its outcome. */
  private List<String> warningsOfExport() {
    Findings findings = new Findings();
    export.details().unreadManifests().forEach(uri -> findings.add(Rule.MANIFEST_NOT_READ, uri));
    return findings.texts(settings.rules());
  }
}
