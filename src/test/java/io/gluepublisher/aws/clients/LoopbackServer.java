package io.gluepublisher.aws.clients;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;

/** An HTTP server that writes its replies byte for byte, so that it can break them. */
final class LoopbackServer implements AutoCloseable {
  /** The ways in which a reply can be incomplete. */
  enum ReplyFault {
    NONE,
    NO_REPLY,
    CUT_IN_THE_HEADERS,
    CLOSED_AFTER_THE_HEADERS,
    CUT,
    CUT_BETWEEN_CHUNKS,
    CUT_WITH_NO_LENGTH,
    EMPTY_WITH_NO_LENGTH,
    EMPTY_WITH_LENGTH_ZERO,
    TRICKLING,
    /** Sends headers forever, so no read timeout fires and only an abort ends it. */
    ENDLESS_HEADERS;

    boolean needsBody() {
      return compareTo(CLOSED_AFTER_THE_HEADERS) >= 0 && this != ENDLESS_HEADERS;
    }
  }

  record Request(String method, String target, Map<String, String> headers, String body) {}

  record HttpReply(int status, String headers, String body, ReplyFault fault) {
    HttpReply(int status, String body) {
      this(status, "", body, ReplyFault.NONE);
    }

    HttpReply with(String header, String value) {
      return new HttpReply(status, headers + header + ": " + value + "\r\n", body, fault);
    }

    HttpReply with(ReplyFault other) {
      return new HttpReply(status, headers, body, other);
    }
  }

  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Socket> clientFactory = new CopyOnWriteArrayList<>();
  private final Function<Request, HttpReply> answer;

  LoopbackServer(Function<Request, HttpReply> answer) throws IOException {
    this.answer = answer;
    threads.execute(this::accept);
  }

  String url() {
    return "http://127.0.0.1:" + listener.getLocalPort();
  }

  private void accept() {
    try {
      while (true) {
        Socket connection = listener.accept();
        clientFactory.add(connection);
        threads.execute(() -> serve(connection));
      }
    } catch (IOException e) {
      // The server was closed.
    }
  }

  private void serve(Socket connection) {
    try (connection) {
      connection.setTcpNoDelay(true);
      var in = new BufferedReader(new InputStreamReader(connection.getInputStream(), ISO_8859_1));
      OutputStream out = connection.getOutputStream();
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        HttpReply reply = answer.apply(read(line, in, out));
        send(reply, out);
        if (reply.fault != ReplyFault.NONE && reply.fault != ReplyFault.EMPTY_WITH_LENGTH_ZERO) {
          return;
        }
      }
    } catch (IOException | InterruptedException e) {
      // The client gave up, or the server was closed.
    }
  }

  private static Request read(String first, BufferedReader in, OutputStream out)
      throws IOException {
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String line = in.readLine(); line != null && !line.isEmpty(); line = in.readLine()) {
      String[] field = line.split(":", 2);
      headers.put(field[0], field[1].strip());
    }
    if (headers.containsKey("Expect")) {
      write(out, "HTTP/1.1 100 Continue\r\n\r\n");
    }
    StringBuilder body = new StringBuilder();
    for (int left = Integer.parseInt(headers.getOrDefault("Content-Length", "0"));
        left > 0;
        left--) {
      body.append((char) in.read());
    }
    String[] words = first.split(" ", 3);
    return new Request(words[0], words[1], headers, body.toString());
  }

  private static void send(HttpReply reply, OutputStream out)
      throws IOException, InterruptedException {
    String start = "HTTP/1.1 " + reply.status + " X\r\n" + reply.headers;
    String head = start + "Content-Length: " + reply.body.length() + "\r\n\r\n";
    String half = reply.body.substring(0, reply.body.length() / 2);
    write(
        out,
        switch (reply.fault) {
          case NONE -> head + reply.body;
          case NO_REPLY -> "";
          case CUT_IN_THE_HEADERS -> start;
          case CLOSED_AFTER_THE_HEADERS -> head;
          case CUT -> head + half;
          case CUT_BETWEEN_CHUNKS ->
              start
                  + "Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n".formatted(half.length(), half);
          case CUT_WITH_NO_LENGTH -> start + "\r\n" + half;
          case EMPTY_WITH_NO_LENGTH -> start + "\r\n";
          case EMPTY_WITH_LENGTH_ZERO -> start + "Content-Length: 0\r\n\r\n";
          case TRICKLING -> start + "Transfer-Encoding: chunked\r\n\r\n";
          case ENDLESS_HEADERS -> start + "X-Slow: ";
        });
    while (reply.fault == ReplyFault.TRICKLING || reply.fault == ReplyFault.ENDLESS_HEADERS) {
      write(out, reply.fault == ReplyFault.TRICKLING ? "1\r\n \r\n" : "x");
      Thread.sleep(20);
    }
  }

  private static void write(OutputStream out, String text) throws IOException {
    out.write(text.getBytes(ISO_8859_1));
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
    for (Socket connection : clientFactory) {
      connection.close();
    }
  }
}
