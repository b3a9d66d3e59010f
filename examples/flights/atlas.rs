//! The cities, and the distances between them.

const EARTH_DIAMETER_KM: f64 = 12_765.0;

pub struct City {
    pub name: &'static str,
    /// Radians west.
    longitude: f64,
    /// Radians north.
    latitude: f64,
}

/// The cities of Norvig's *Paradigms of Artificial Intelligence Programming*, chapter 6.
pub fn cities() -> Vec<City> {
    let city = |row: &'static str| {
        let cells: Vec<&str> = row.split('\t').collect();
        City {
            name: cells[0],
            longitude: radians(cells[1]),
            latitude: radians(cells[2]),
        }
    };
    include_str!("cities.tsv")
        .lines()
        .skip(1)
        .map(city)
        .collect()
}

/// The table writes 84° 23′ as 84.23.
fn radians(angle: &str) -> f64 {
    let angle: f64 = angle.parse().expect("the table holds numbers");
    (angle.trunc() + angle.fract() * 100.0 / 60.0).to_radians()
}

impl City {
    /// Along a great circle, by the haversine formula.
    pub fn km_to(&self, other: &City) -> f64 {
        let haversine = |angle: f64| (angle / 2.0).sin().powi(2);
        let north_south = haversine(other.latitude - self.latitude);
        let east_west = haversine(other.longitude - self.longitude);
        let squared = north_south + self.latitude.cos() * other.latitude.cos() * east_west;
        EARTH_DIAMETER_KM * squared.sqrt().asin()
    }

    /// The nearest of the eight points of the compass.
    pub fn heading_to(&self, other: &City) -> &'static str {
        const POINTS: [&str; 8] = [
            "north",
            "north-east",
            "east",
            "south-east",
            "south",
            "south-west",
            "west",
            "north-west",
        ];
        let east = (self.longitude - other.longitude) * self.latitude.cos();
        let degrees = east.atan2(other.latitude - self.latitude).to_degrees();
        POINTS[(degrees / 45.0).round().rem_euclid(8.0) as usize]
    }
}
