package io.gluepublisher.operation.publish;

import static java.util.Objects.requireNonNull;

import io.gluepublisher.aws.glue.GlueDatabases;
import io.gluepublisher.commit.EventOutbox;
import io.gluepublisher.commit.Operation;
import io.gluepublisher.commit.TableTransaction;
import io.gluepublisher.config.NameToken;
import io.gluepublisher.config.Route;
import io.gluepublisher.config.RouteArea;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.format.FolderListings;
import io.gluepublisher.format.FormatContext;
import io.gluepublisher.format.FormatTable;
import io.gluepublisher.format.TableFormats;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.operation.rollback.RollbackOperation;
import io.gluepublisher.report.Outcome;
import io.gluepublisher.report.TableResult;
import io.gluepublisher.schema.rules.Findings;
import io.gluepublisher.schema.rules.Rule;
import io.gluepublisher.source.export.Series;
import io.gluepublisher.source.export.SourceTable;
import io.gluepublisher.table.CatalogTable;
import io.gluepublisher.table.GlueLimits;
import io.gluepublisher.table.LegalNames;
import io.gluepublisher.table.MetadataFolders;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.plan.AdditionalLocations;
import io.gluepublisher.table.plan.CurrentTable;
import io.gluepublisher.table.plan.ExportPlan;
import io.gluepublisher.table.plan.PartitionedScan;
import io.gluepublisher.table.plan.Planner;
import io.gluepublisher.table.plan.Precheck;
import io.gluepublisher.table.plan.RenameCheck;
import io.gluepublisher.table.state.History;
import io.gluepublisher.table.state.PublishedTable;
import io.gluepublisher.table.state.StateCodec;
import io.gluepublisher.table.state.TableState;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Plans the publish of one export's table under one name. */
final class PublishOperation implements Operation {
  private static final Pattern OUTER_SPACE = Pattern.compile("(?U)^\\s|\\s\\z");
  private static final Map<String, Class<?>> DOCUMENTS =
      Map.of(
          StateCodec.STATE,
          TableState.class,
          StateCodec.HISTORY,
          History.class,
          StateCodec.LOCATIONS,
          AdditionalLocations.StoredDigests.class,
          StateCodec.OUTBOX,
          EventOutbox.StoredEvents.class);

  /** What the tables of one export share. */
  record Shared(
      GlueDatabases databases,
      SharedLocations locations,
      EarlierCopies earlierCopies,
      FolderListings listings) {}

  private final RunContext context;
  private final Shared shared;
  private final TableScans scans;
  private final TableRequest given;
  private final Findings findings = new Findings();
  private final TableTransaction transaction;

  /** As {@link #settle} found it; null while a rollback has to be finished. */
  private @Nullable CurrentTable found;

  private boolean isDryRun;

  PublishOperation(RunContext context, Shared shared, TableScans scans, TableRequest request) {
    this.context = context;
    this.shared = shared;
    this.scans = scans;
    this.given = request;
    this.transaction = context.transaction(request.name(), shared.databases, this::read);
  }

  private Optional<CatalogTable> read() {
    return shared
        .databases
        .lookUp(name())
        .map(table -> repaired(context.recovered(name(), repaired(table))));
  }

  TableName name() {
    return given.name();
  }

  TableTransaction transaction() {
    return transaction;
  }

  /** A dry run throws what a publish would, and its footers are kept for that publish. */
  TableResult run(boolean dryRun) {
    GlueLimits.check(name());
    if (!LegalNames.isAscii(name().toString())) {
      findings.add(Rule.NON_ASCII_NAME, name());
    }
    if (given.isDated() && !given.isOverwrite()) {
      findings.add(Rule.PARTIAL_DATED_COPY, name());
    }
    SourceTable source = given.table().source();
    warnOfSpaces(NameToken.DATABASE, source.database());
    warnOfSpaces(NameToken.SCHEMA, source.schema());
    warnOfSpaces(NameToken.TABLE, source.table());
    isDryRun = dryRun;
    return transaction.run(this, dryRun);
  }

  private void warnOfSpaces(NameToken token, @Nullable String name) {
    if (name != null && OUTER_SPACE.matcher(name).find() && given.settings().names().uses(token)) {
      findings.add(Rule.SPACES_AROUND_NAME, "'" + name + "'");
    }
  }

  /**
   * An overwrite with reset needs nothing that the table has stored, so nothing there can stop it.
   */
  private boolean startsAgain() {
    return given.settings().reset() && given.isOverwrite();
  }

  private CatalogTable repaired(CatalogTable table) {
    return startsAgain()
        ? table.withDefinition(
            table.definition().withParameters(all -> StateCodec.removeDamaged(all, DOCUMENTS)))
        : table;
  }

  @Override
  public Optional<TableResult> settle(@Nullable CatalogTable table) {
    Optional<PublishedTable> published = PublishedTable.of(name(), table);
    published.ifPresent(own -> requireSameRoute(own));
    found = null;
    if (!isDryRun
        && !startsAgain()
        && published.filter(PublishedTable::isRollingBack).isPresent()) {
      return Optional.empty();
    }
    Precheck precheck = Precheck.of(given, table);
    if (precheck instanceof Precheck.Done done) {
      return Optional.of(done.result());
    }
    published.filter(unused -> !given.settings().reset()).ifPresent(context::requireRoutesFileOf);
    found = (CurrentTable) precheck;
    return Optional.empty();
  }

  /** No setting lets one team's export replace another's table. */
  private void requireSameRoute(PublishedTable table) {
    RouteArea own = given.settings().route();
    Route other = context.routeOf(table).orElse(null);
    if (own != null && other != null && !other.name().equals(own.name())) {
      throw ErrorCode.NAME_COLLISION.reject(
          "the table belongs to the route %s, and this export to the route %s. Give one of them other name patterns.",
          other.name(), own.name());
    }
  }

  @Override
  public Plan plan(@Nullable CatalogTable table) {
    CurrentTable inGlue = found;
    if (inGlue == null) {
      return RollbackOperation.finishing(context, PublishedTable.of(name(), table).orElseThrow());
    }
    if (given.settings().dryRun() && shared.databases.isHidden(name())) {
      findings.add(Rule.HIDDEN_BY_LAKE_FORMATION, name());
    }
    Optional<PublishedTable> earlier =
        table == null ? shared.earlierCopies.of(given) : PublishedTable.of(name(), table);
    TableRequest request =
        earlier.map(own -> given.remembering(own.state().columns().excluded())).orElse(given);
    MetadataFolders folders = request.metadataFolders().orElse(null);
    FormatContext formats =
        new FormatContext(context.aws(), folders, shared.listings, findings, startsAgain());
    TableRequest resolved;
    try {
      resolved =
          new LaterRun(request, inGlue, () -> TableFormats.open(formats, inGlue))
              .resolve()
              .orElse(null);
    } catch (ExportRejectedException e) {
      if (!startsAgain() || e.code() != ErrorCode.FILE_MISSING) {
        throw e;
      }
      resolved = request;
    }
    if (resolved == null) {
      return stale(request, inGlue);
    }
    if (resolved.isOverwrite() || request.table().series() == Series.NONE) {
      return plan(resolved, inGlue, formats, earlier);
    }
    try {
      return plan(resolved, inGlue, formats, earlier);
    } catch (ExportRejectedException e) {
      boolean needsOverwrite =
          inGlue.exists()
              && (e.code() == ErrorCode.SCHEMA_CONFLICT || request.convertsFrom(inGlue.format()));
      if (!needsOverwrite || !request.settings().reset()) {
        boolean hasBaseline = request.table().series() == Series.RUNS && request.isOverwrite();
        throw needsOverwrite
            ? e.withNote(
                hasBaseline
                    ? "To replace the table, export a new baseline."
                    : "To replace the table with this export's rows, publish it once with reset.")
            : e;
      }
      return plan(LaterRun.asOverwrite(request), inGlue, formats, earlier);
    }
  }

  private static Plan stale(TableRequest request, CurrentTable current) {
    return new Plan(
        Precheck.done(request, requireNonNull(current.table()), current.state(), Outcome.STALE)
            .result(),
        null);
  }

  private Plan plan(
      TableRequest request,
      CurrentTable inGlue,
      FormatContext formats,
      Optional<PublishedTable> earlier) {
    CatalogTable table = inGlue.table();
    TableFormats.Choice choice =
        TableFormats.choose(
            formats, request, inGlue, format -> scans.of(request, format, inGlue, findings));
    FormatTable opened = TableFormats.open(formats, inGlue, choice.format());
    CurrentTable current = inGlue.withSchema(opened.schema());
    PartitionedScan export =
        PartitionedScan.of(request, choice.format(), current, choice.scan(), findings);
    current = current.withWatermarks(opened.watermarks(request, export));
    export.requireOneReading(request, current.watermarks()::containsKey);
    if (table == null) {
      for (TableName other : shared.locations.readersOf(request, choice.scan())) {
        findings.add(Rule.LOCATION_SHARED, choice.scan().root(), other.toString());
      }
    }
    ExportPlan plan =
        Planner.plan(request, choice.format(), current, export, findings).orElse(null);
    if (plan == null) {
      return stale(request, current);
    }
    RenameCheck.requireNone(
        plan, table != null ? current : earlier.map(CurrentTable::of).orElse(null));
    return new PublishPlanner(context, formats, opened, plan).run();
  }
}
