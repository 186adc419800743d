package io.gluepublisher.lambda;

import io.gluepublisher.aws.clients.ClientFactory;
import io.gluepublisher.common.BoundedExecutor;
import io.gluepublisher.common.TimeSource;
import java.io.PrintStream;
import java.util.Map;

/** Lets tests in other packages build the handler on fakes. */
public final class HandlerFactory {
  private HandlerFactory() {}

  public static PublishHandler on(
      ClientFactory clientFactory,
      BoundedExecutor executor,
      TimeSource clock,
      Map<String, String> environment,
      PrintStream log) {
    return new PublishHandler(clientFactory, executor, clock, environment, log);
  }
}
