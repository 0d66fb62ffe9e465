#pragma once

#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

// Line charts as SVG, so that the examples need no plotting library.
namespace chart {

struct Axis {
  std::string title;
  double low, high;
  int steps;

  double share(double value) const { return (value - low) / (high - low); }
  double tick(int step) const { return low + (high - low) * step / steps; }
};

/// One without a name stays out of the legend.
struct Curve {
  std::string name;
  char const* stroke;
  std::vector<std::pair<double, double>> points = {};
};
constexpr char const* reference_stroke = "stroke='#9db7d5' stroke-width='6'";
constexpr char const* learnt_stroke = "stroke='#b3122f' stroke-width='1.6'";

struct Panel {
  Axis x, y;
  std::vector<Curve> curves;
};

inline void draw(std::string const& path, std::string const& caption, std::vector<Panel> const& panels) {
  constexpr double margin = 70, bottom = 280, height = 230, whole_width = 730;
  double const width = (whole_width - 20) / double(panels.size()) - margin;
  std::ofstream svg(path);
  svg.precision(4);
  auto const label = [&](double x, double y, char const* attributes, auto const& text) {
    svg << "<text x='" << x << "' y='" << y << "' " << attributes << ">" << text << "</text>\n";
  };
  svg << "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 730 330' font-family='sans-serif' font-size='13'>\n"
      << "<rect width='730' height='330' fill='white'/>\n";
  label(margin, 28, "font-size='15'", caption);
  double left = margin;
  for (auto const& [x, y, curves] : panels) {
    for (int step = 0; step <= y.steps; ++step) {
      svg << "<path stroke='#ddd' d='M" << left << ' ' << bottom - height * step / y.steps << 'h' << width << "'/>\n";
      label(left - 8, bottom - height * step / y.steps + 4, "text-anchor='end'", y.tick(step));
    }
    for (int step = 0; step <= x.steps; ++step)
      label(left + width * step / x.steps, bottom + 18, "text-anchor='middle'", x.tick(step));
    label(left + width / 2, bottom + 38, "text-anchor='middle'", x.title);
    label(height / 2 - bottom, left - 46, "text-anchor='middle' transform='rotate(-90)'", y.title);
    double legend = bottom - height - 2;
    for (Curve const& curve : curves) {
      svg << "<path fill='none' " << curve.stroke << " d='";
      if (!curve.name.empty()) svg << 'M' << left + 14 << ' ' << (legend += 18) << "h30 ";
      svg << 'M';
      for (auto const& [across, up] : curve.points)
        svg << ' ' << left + width * x.share(across) << ',' << bottom - height * y.share(up);
      svg << "'/>\n";
      if (!curve.name.empty()) label(left + 52, legend + 4, "", curve.name);
    }
    left += width + margin;
  }
  svg << "</svg>\n";
  if (!svg.flush()) throw std::runtime_error("cannot write " + path);
}

}  // namespace chart
