package io.gluepublisher.lambda;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import io.gluepublisher.aws.clients.ClientFactory;
import io.gluepublisher.aws.clients.SdkClientFactory;
import io.gluepublisher.common.BoundedExecutor;
import io.gluepublisher.common.Deadline;
import io.gluepublisher.common.Json;
import io.gluepublisher.common.TimeSource;
import io.gluepublisher.config.SettingValues;
import io.gluepublisher.error.UnexpectedErrors;
import io.gluepublisher.operation.RoutesCache;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.operation.publish.ExportPublisher;
import io.gluepublisher.report.JsonLog;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Map;

/** The Lambda handler. It takes the event as a stream, because it serves every event type. */
public final class PublishHandler implements RequestStreamHandler {
  private final ClientFactory clientFactory;
  private final BoundedExecutor executor;
  private final TimeSource clock;
  private final SettingValues environment;
  private final PrintStream log;
  private final RoutesCache routes = new RoutesCache();

  public PublishHandler() {
    this(
        new SdkClientFactory(System.getenv()),
        new BoundedExecutor(ExportPublisher.THREADS),
        TimeSource.SYSTEM,
        System.getenv(),
        System.out);
    if (Priming.isWorthwhile(System.getenv())) {
      // A fault only makes the first export slower. That invocation reports an invalid setting.
      UnexpectedErrors.faultOf(() -> Priming.run(System.getenv()))
          .ifPresent(new JsonLog(log, "priming", false)::primingStopped);
    }
  }

  PublishHandler(
      ClientFactory clientFactory,
      BoundedExecutor executor,
      TimeSource clock,
      Map<String, String> environment,
      PrintStream log) {
    this.clientFactory = clientFactory;
    this.executor = executor;
    this.clock = clock;
    this.environment = SettingValues.fromEnvironment(environment);
    this.log = log;
  }

  @Override
  public void handleRequest(InputStream event, OutputStream reply, Context context)
      throws IOException {
    Deadline deadline =
        Deadline.after(clock, Duration.ofMillis(context.getRemainingTimeInMillis()));
    String requestId = context.getAwsRequestId();
    String function = context.getFunctionName();
    Invocation invocation =
        new Invocation(
            settings ->
                new RunContext(clientFactory, executor, settings, deadline)
                    .inFunction(function + " " + requestId, routes),
            environment,
            deadline,
            log,
            requestId,
            function);
    reply.write(Json.text(invocation.answer(event.readAllBytes())).getBytes(UTF_8));
  }
}
