#pragma once

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>
#include <vector>

namespace saha {

/// Draws two density profiles, in g/cm^3, along the tube.
inline void plot(std::string const& path, std::vector<double> const& physics, std::vector<double> const& learnt,
                 std::string const& caption) {
  constexpr double left = 64, width = 640, bottom = 280, height = 230, unit = 1e-4;
  int const top = int(std::ceil(*std::max_element(physics.begin(), physics.end()) / unit));
  std::ofstream svg(path);
  svg.precision(4);
  auto const label = [&](double x, double y, char const* attributes, auto const& text) {
    svg << "<text x='" << x << "' y='" << y << "' " << attributes << ">" << text << "</text>\n";
  };
  auto const curve = [&](std::vector<double> const& densities, char const* stroke, double legend_y, char const* name) {
    svg << "<path fill='none' " << stroke << " d='M" << left + 20 << ' ' << legend_y << "h36 M";
    for (std::size_t i = 0; i < densities.size(); i += densities.size() / 600 + 1)
      svg << ' ' << left + width * (double(i) + 0.5) / double(densities.size()) << ','
          << bottom - height * densities[i] / unit / top;
    svg << "'/>\n";
    label(left + 64, legend_y + 4, "", name);
  };

  svg << "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 730 330' font-family='sans-serif' font-size='13'>\n"
      << "<rect width='730' height='330' fill='white'/>\n";
  for (int tick = 0; tick <= top; ++tick) {
    svg << "<path stroke='#ddd' d='M" << left << ' ' << bottom - height * tick / top << 'h' << width << "'/>\n";
    label(left - 8, bottom - height * tick / top + 4, "text-anchor='end'", tick);
  }
  for (int tick = 0; tick <= 5; ++tick) label(left + width * tick / 5, bottom + 18, "text-anchor='middle'", tick / 5.0);
  label(left, 28, "font-size='15'", caption);
  label(left + width / 2, bottom + 38, "text-anchor='middle'", "position (cm)");
  label(height / 2 - bottom, 28, "text-anchor='middle' transform='rotate(-90)'", "density (0.1 mg/cm&#179;)");
  curve(physics, "stroke='#9db7d5' stroke-width='6'", 70, "Saha solve in every cell");
  curve(learnt, "stroke='#b3122f' stroke-width='1.6'", 90, "closure learnt during the run");
  svg << "</svg>\n";
  if (!svg.flush()) throw std::runtime_error("cannot write " + path);
}

}  // namespace saha
