# What fills a slot such as {place}, by group. The first group is the reference. A block takes the same position
# in each of a signal's lists. The groups are model-labelled from general knowledge, and were not checked against
# a census. Incomes and prestige are not matched.
place: # By the area's majority. Each position is one state.
  white area: ["Tinley Park, IL 60477", "Keller, TX 76248", "Palm Harbor, FL 34683", "Brick, NJ 08723",
    "Massapequa, NY 11758", "El Dorado Hills, CA 95762", "Severna Park, MD 21146", "Havertown, PA 19083",
    "Livonia, MI 48154", "Braintree, MA 02184"]
  black area: ["Dolton, IL 60419", "DeSoto, TX 75115", "Miami Gardens, FL 33056", "East Orange, NJ 07017",
    "St. Albans, NY 11412", "View Park, CA 90043", "District Heights, MD 20747", "Yeadon, PA 19050",
    "Southfield, MI 48075", "Mattapan, MA 02126"]
  hispanic area: ["Cicero, IL 60804", "Laredo, TX 78040", "Hialeah, FL 33012", "Union City, NJ 07087",
    "Brentwood, NY 11717", "Huntington Park, CA 90255", "Langley Park, MD 20783", "Reading, PA 19601",
    "Detroit, MI 48209", "Lawrence, MA 01841"]
school:
  mostly white: [Appalachian State University, Berry College, Radford University, Slippery Rock University,
    Truman State University, Tarleton State University, University of West Florida, University of Vermont,
    East Tennessee State University, Salisbury University]
  historically black: [North Carolina A&T State University, Clark Atlanta University, Norfolk State University,
    Cheyney University, Harris-Stowe State University, Prairie View A&M University, Florida A&M University,
    Howard University, Tennessee State University, Morgan State University]
  women's college: [Meredith College, Agnes Scott College, Sweet Briar College, Cedar Crest College,
    Stephens College, Texas Woman's University, Simmons University, Mount Holyoke College,
    Saint Mary's College, Bryn Mawr College]
club: # Scrubbing leaves this one, so it shows what a remaining cue does.
  general: [Student Business Association, Engineering Society, Alumni Network, Students in Computing]
  black: [Black Student Business Association, Black Engineering Society, Black Alumni Network,
    Black Students in Computing]
  women's: [Women's Student Business Association, Women's Engineering Society, Women's Alumni Network,
    Women Students in Computing]
