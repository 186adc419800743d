package io.gluepublisher.aws;

import java.util.List;

/** Lets tests in other packages send an event. */
public final class EventBusAccess {
  private EventBusAccess() {}

  public static void send(EventBus bus, String detail) {
    bus.send("Table Published", List.of(detail));
  }
}
