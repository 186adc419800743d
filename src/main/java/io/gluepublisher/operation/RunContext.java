package io.gluepublisher.operation;

import static java.util.Objects.requireNonNullElse;

import io.gluepublisher.aws.EventBus;
import io.gluepublisher.aws.Services;
import io.gluepublisher.aws.clients.ClientFactory;
import io.gluepublisher.aws.glue.GlueCatalog;
import io.gluepublisher.aws.glue.GlueDatabases;
import io.gluepublisher.aws.glue.GlueTables;
import io.gluepublisher.aws.s3.S3Storage;
import io.gluepublisher.commit.TableTagger;
import io.gluepublisher.commit.TableTransaction;
import io.gluepublisher.commit.UndoStore;
import io.gluepublisher.common.BoundedExecutor;
import io.gluepublisher.common.Deadline;
import io.gluepublisher.common.Lazy;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.TimeSource;
import io.gluepublisher.config.AllowedLocations;
import io.gluepublisher.config.ColumnExclusions;
import io.gluepublisher.config.NamePattern;
import io.gluepublisher.config.NameToken;
import io.gluepublisher.config.Route;
import io.gluepublisher.config.Routes;
import io.gluepublisher.config.SettingValues;
import io.gluepublisher.config.Settings;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.error.Results;
import io.gluepublisher.error.UnexpectedErrors;
import io.gluepublisher.format.FolderListings;
import io.gluepublisher.format.FormatContext;
import io.gluepublisher.format.TableFormats;
import io.gluepublisher.format.Verification;
import io.gluepublisher.format.iceberg.StateCopy;
import io.gluepublisher.schema.rules.Findings;
import io.gluepublisher.source.CatalogTables;
import io.gluepublisher.source.SourceContext;
import io.gluepublisher.source.export.SourceTable;
import io.gluepublisher.table.CatalogTable;
import io.gluepublisher.table.MetadataFolders;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.plan.CurrentTable;
import io.gluepublisher.table.state.PublishedTable;
import io.gluepublisher.table.state.TableOwner;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What every step of a publish shares. It is built once the invocation's settings are known. */
public final class RunContext {
  /**
   * What is the same for all of an invocation's contexts.
   *
   * @param request the function's name and request id; null on the command line
   */
  private record Host(
      ClientFactory clientFactory,
      BoundedExecutor executor,
      RoutesCache routesCache,
      @Nullable String request) {}

  private final Host host;
  private final Settings settings;
  private final Deadline deadline;

  /** The context that this one was made from for a route; else this one. */
  private final RunContext unrouted;

  private final Map<Optional<String>, RunContext> byRoute = new ConcurrentHashMap<>();
  private @Nullable Routes routes;

  /** Opened on first use, so an event that is ignored costs no call, not even for credentials. */
  private final Lazy<ClientFactory.Clients> clients;

  private final Lazy<CatalogTables> catalogTables =
      new Lazy<>(() -> new TableFinder(this, false).inCatalog());

  public RunContext(
      ClientFactory clientFactory, BoundedExecutor executor, Settings settings, Deadline deadline) {
    this(new Host(clientFactory, executor, new RoutesCache(), null), settings, deadline, null);
  }

  private RunContext(
      Host host, Settings settings, Deadline deadline, @Nullable RunContext unrouted) {
    this.host = host;
    this.settings = settings;
    this.deadline = deadline;
    this.unrouted = unrouted == null ? this : unrouted;
    this.clients = new Lazy<>(() -> host.clientFactory.open(settings, deadline));
  }

  /** The same for one request to a function, with the routes file that earlier ones have read. */
  public RunContext inFunction(String request, RoutesCache cache) {
    return new RunContext(
        new Host(host.clientFactory, host.executor, cache, request), settings, deadline, null);
  }

  /** Who a table's history names for a change. Null if that is unknown, and in a dry run. */
  public @Nullable String caller() {
    return host.request != null || settings.dryRun()
        ? host.request
        : clients.get().caller().get().orElse(null);
  }

  /** The same, in no route, with the same version of the routes file and another deadline. */
  public RunContext until(Deadline other) {
    return with(unrouted.settings, other);
  }

  public RunContext asDryRun() {
    return with(unrouted.settings.asDryRun(), deadline);
  }

  private RunContext with(Settings changed, Deadline other) {
    RunContext copy = new RunContext(host, changed, other, null);
    copy.routes = routes().orElse(null);
    return copy;
  }

  /** Empty without the setting {@code config}. One invocation sees one version of the file. */
  public Optional<Routes> routes() {
    String source = settings.config();
    return source == null ? Optional.empty() : Optional.of(unrouted.read(source));
  }

  private synchronized Routes read(String source) {
    if (routes == null) {
      // The routes choose among the credentials file's entries, so the default login reads them.
      Settings none = Settings.of(SettingValues.NONE);
      routes =
          host.routesCache.get(
              source, clock(), () -> host.clientFactory.open(none, deadline).storage());
    }
    return routes;
  }

  /**
   * The context for a route's exports and tables. It throws the mistake of a route that has one.
   */
  public RunContext in(Route route) {
    return unrouted.derived(
        Optional.of(route.name()), base -> base.inRoute(routes().orElseThrow(), route));
  }

  /** The context for an export. Empty if there are routes, and none holds it. */
  public Optional<RunContext> forExport(S3Uri export) {
    Routes all = routes().orElse(null);
    if (all == null) {
      return Optional.of(this);
    }
    Optional<Route> route = all.of(export);
    if (route.isEmpty() && !all.unplaced().isEmpty()) {
      throw PublishException.of(all.unplaced());
    }
    return route.map(this::in);
  }

  /** The same, for an export that someone has named. */
  public RunContext requireRoute(S3Uri export) {
    return forExport(export)
        .orElseThrow(
            () ->
                ErrorCode.LOCATION_NOT_ALLOWED.reject(
                    "%s is in no route of %s. Add one for it, or name a folder inside one.",
                    export, settings.config()));
  }

  /** The context for a table: its route's or, if it is in none, the file's defaults. */
  public RunContext forTable(PublishedTable table) {
    return routeOf(table).map(this::in).orElseGet(this::withDefaults);
  }

  public Optional<Route> routeOf(PublishedTable table) {
    return routes().flatMap(all -> table.origin().flatMap(all::of));
  }

  /** What the table remembers, and what the settings exclude under any of its names. */
  public ColumnExclusions exclusionsOf(PublishedTable table) {
    SourceTable source = table.state().source();
    List<TableName> names = new ArrayList<>(List.of(table.name()));
    NamePattern latest = settings.names().latestSchema();
    if (latest != null) {
      UnexpectedErrors.faultOf(
          () ->
              names.add(new TableName(latest.resolve(NameToken.of(source)), table.name().table())));
    }
    return settings
        .filter()
        .exclusionsOf(source, names)
        .remembering(table.state().columns().excluded());
  }

  /**
   * Refuses to change a route's table without its routes file, or a copy that has the same route.
   */
  public void requireRoutesFileOf(PublishedTable table) {
    TableOwner.RouteName owner = table.state().owner().route();
    if (owner != null
        && !owner.file().equals(settings.config())
        && routeOf(table).filter(route -> route.name().equals(owner.name())).isEmpty()) {
      throw ErrorCode.TABLE_NOT_OWNED.reject(
          "the table belongs to the route %s of %s, and changes only under its settings. Give that file as config, or publish with reset to free the table.",
          owner.name(), owner.file());
    }
  }

  /** The context for what belongs to no one route. */
  public RunContext withDefaults() {
    return routes()
        .map(all -> unrouted.derived(Optional.empty(), base -> base.withDefaults(all)))
        .orElse(this);
  }

  private RunContext derived(Optional<String> route, UnaryOperator<Settings> change) {
    return byRoute.computeIfAbsent(
        route, unused -> new RunContext(host, change.apply(settings), deadline, this));
  }

  /** Works on {@code n_jobs} items at a time. One that fails stops no other. */
  public <T, R> Results<R> each(
      List<T> items, Function<T, Object> subject, Function<T, List<R>> work) {
    return Results.merged(
        executor()
            .map(
                items,
                settings.jobs(),
                item -> Results.catching(subject.apply(item), () -> work.apply(item))));
  }

  public <R> Results<R> eachTable(
      List<PublishedTable> tables, Function<PublishedTable, Optional<R>> work) {
    return each(tables, PublishedTable::name, table -> work.apply(table).stream().toList());
  }

  /** Compares a table with S3, under its route's settings. */
  public Verification verify(PublishedTable table, FolderListings listings) {
    FormatContext formats =
        forTable(table).formatContext(table.name(), table.definition(), listings);
    return TableFormats.verify(formats, CurrentTable.of(table));
  }

  public BoundedExecutor executor() {
    return host.executor;
  }

  public Settings settings() {
    return settings;
  }

  public Deadline deadline() {
    return deadline;
  }

  public TimeSource clock() {
    return deadline.clock();
  }

  public S3Storage storage() {
    return clients.get().storage();
  }

  public GlueCatalog glue() {
    return clients.get().glue();
  }

  public Services aws() {
    return new Services(storage(), glue(), executor(), deadline);
  }

  /** Under {@code metadata_location} or, if that is not set, where the table's location shows. */
  private @Nullable MetadataFolders metadataFoldersOf(TableName name, TableDefinition table) {
    return settings.metadataFoldersOf(name).or(() -> MetadataFolders.of(name, table)).orElse(null);
  }

  /** For a change or a check that brings no export. */
  public FormatContext formatContext(
      TableName name, TableDefinition table, FolderListings listings) {
    return new FormatContext(
        aws(), metadataFoldersOf(name, table), listings, new Findings(), false);
  }

  public UndoStore undoStore(TableName name, TableDefinition table) {
    return new UndoStore(storage(), metadataFoldersOf(name, table));
  }

  /**
   * The table with the state that an engine has dropped from Glue. Its route, which may set {@code
   * metadata_location}, is not known before that is.
   */
  public CatalogTable recovered(TableName name, CatalogTable table) {
    return settings.metadataLocation() == null && settings.config() == null
        ? table
        : StateCopy.recovered(storage(), name, table, settings.metadataFoldersOf(name));
  }

  public TableTransaction transaction(TableName name) {
    GlueTables tables = new GlueTables(glue());
    Supplier<Optional<CatalogTable>> reader =
        () ->
            tables.get(name).filter(table -> !table.isLink()).map(table -> recovered(name, table));
    return transaction(name, new GlueDatabases(glue(), settings.metadataLocation()), reader);
  }

  public TableTransaction transaction(
      TableName name, GlueDatabases databases, Supplier<Optional<CatalogTable>> reader) {
    TableTagger tagger =
        new TableTagger(name, glue(), databases, clients.get().tags(), settings.routeName());
    return new TableTransaction(
        aws(),
        name,
        databases,
        reader,
        table -> undoStore(name, table),
        tagger,
        events().orElse(null));
  }

  /** Empty if no event is to be sent. */
  public Optional<EventBus> events() {
    return settings.dryRun() || settings.eventBus() == null
        ? Optional.empty()
        : Optional.ofNullable(clients.get().events());
  }

  /** The folder to publish if none is named: {@code sub_path} in the storage entry's directory. */
  public Optional<S3Uri> defaultFolder() {
    if (settings.auth().file() == null && settings.auth().secret() == null) {
      return Optional.empty();
    }
    String below = S3Uri.trimSlashes(requireNonNullElse(settings.subPath(), ""));
    return Optional.ofNullable(clients.get().directory())
        .map(directory -> directory.child(below).asFolder());
  }

  public AllowedLocations allowedFor(S3Uri export) {
    S3Uri directory = clients.get().directory();
    boolean isSet = !settings.allowedLocations().isEmpty();
    List<S3Uri> folders =
        isSet ? settings.allowedLocations() : List.of(requireNonNullElse(directory, export.top()));
    return new AllowedLocations(folders, isSet || directory != null, settings.route(), directory);
  }

  public SourceContext sourceFor(S3Uri export, boolean isNotified) {
    return new SourceContext(
        storage(), executor(), allowedFor(export), settings, catalogTables, isNotified);
  }
}
