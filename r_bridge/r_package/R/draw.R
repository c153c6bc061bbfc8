canvas_options <- c("main", "xlab", "ylab", "xlim", "ylim", "file", "width", "height", "dpi")

# Draws on the current device, in the current panel, or into `file`.
draw <- function(name, arguments) {
  arguments <- seeded(arguments)
  own <- names(arguments) %in% canvas_options
  canvas <- Filter(Negate(is.null), arguments[own])
  if (any(own)) arguments <- arguments[!own]
  if (!is.null(canvas$file)) {
    ask_python(name, arguments, canvas)
    return(invisible(canvas$file))
  }
  session()
  before <- graphics::par(mar = c(0, 0, 0, 0))
  on.exit(graphics::par(before))
  graphics::plot.new()
  inches <- graphics::par("pin")
  # A file of pixels is sharpest at its own resolution. Screens may be denser than they say.
  pixels <- grepl("png|jpeg|tiff|bmp", names(grDevices::dev.cur()))
  dpi <- if (pixels) grDevices::dev.size("px")[1] / grDevices::dev.size("in")[1] else 300
  # A small panel gets a smaller copy of the plot, where the labels still fit.
  zoom <- min(1, inches / c(6.4, 4))
  page <- list(width = inches[1] / zoom, height = inches[2] / zoom, dpi = dpi * zoom)
  picture <- ask_python(name, arguments, utils::modifyList(canvas, page))$value
  graphics::plot.window(c(0, inches[1]), c(0, inches[2]), xaxs = "i", yaxs = "i", asp = 1)
  graphics::rasterImage(picture, 0, 0, inches[1], inches[2], interpolate = TRUE)
  invisible(NULL)
}
